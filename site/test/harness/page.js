// Pages and locators over WebDriver. Their methods are named after Playwright's, and wait for their element as those do.
import { once } from "node:events";
import { error, Key } from "selenium-webdriver";
import { Pointer } from "selenium-webdriver/lib/input.js";
import { timeoutMs } from "./browsers.js";

const keys = {
  Control: Key.CONTROL,
  Shift: Key.SHIFT,
  Tab: Key.TAB,
  Enter: Key.RETURN,
  Space: Key.SPACE,
  Escape: Key.ESCAPE,
  Backspace: Key.BACK_SPACE,
  Delete: Key.DELETE,
  Home: Key.HOME,
  End: Key.END,
  PageUp: Key.PAGE_UP,
  ArrowLeft: Key.ARROW_LEFT,
  ArrowRight: Key.ARROW_RIGHT,
  ArrowUp: Key.ARROW_UP,
  ArrowDown: Key.ARROW_DOWN,
};

/** A value as source code. Values cross as JSON text, since the drivers differ on what they do with objects. */
const literal = (value) => JSON.stringify(value, (_, v) => (v instanceof RegExp ? { source: v.source, flags: v.flags } : v));

/** Runs in the page. It enters text as a paste would, or sets a slider. */
function fill(element, value) {
  element.focus();
  if (element.type === "range") {
    element.value = value;
    for (const type of ["input", "change"]) element.dispatchEvent(new Event(type, { bubbles: true }));
  } else {
    element.select();
    document.execCommand(value ? "insertText" : "delete", false, value);
  }
}

/** Runs in the page. The choice is a value, a label, { label } or { index }. */
function selectOption(select, choice) {
  const { label = choice, index } = choice;
  const option = select.options[index] ?? [...select.options].find((o) => o.value === choice || o.label === label);
  option.selected = true;
  for (const type of ["input", "change"]) select.dispatchEvent(new Event(type, { bubbles: true }));
}

/** A way to find elements, which is followed anew at each use. */
class Locator {
  constructor(page, path) {
    this.page = page;
    this.path = path;
  }

  #step = (...step) => new Locator(this.page, [...this.path, step]);
  locator = (selector) => this.#step("css", selector);
  getByRole = (role, { name, exact } = {}) => this.#step("role", role, name, exact);
  getByText = (text, { exact } = {}) => this.#step("text", text, exact);
  filter = ({ hasText }) => this.#step("hasText", hasText);
  nth = (n) => this.#step("nth", n);
  first = () => this.nth(0);
  last = () => this.nth(-1);
  toString = () => literal(this.path);

  #when = (state, use) => `probe.withElement(${this}, "${state}", ${timeoutMs}, ${use})`;
  evaluate = (use, arg, state = "attached") =>
    this.page.run(this.#when(state, `(element) => (${use})(element, ${literal(arg)})`));
  evaluateAll = (use, arg) => this.page.run(`(${use})(probe.findAll(${this}), ${literal(arg)})`);
  waitFor = ({ state = "visible" } = {}) => this.evaluate(() => {}, null, state);

  count = () => this.evaluateAll((all) => all.length);
  isVisible = () => this.evaluateAll((all) => all.some(probe.isVisible));
  allTextContents = () => this.evaluateAll((all) => all.map((element) => element.textContent));
  allInnerTexts = () => this.evaluateAll((all) => all.map((element) => element.innerText.trim()));
  textContent = () => this.evaluate((element) => element.textContent);
  innerText = () => this.evaluate((element) => element.innerText.trim());
  inputValue = () => this.evaluate((element) => element.value);
  isChecked = () => this.evaluate((element) => element.checked);
  getAttribute = (name) => this.evaluate((element, name) => element.getAttribute(name), name);
  boundingBox = () => this.evaluate((element) => element.getBoundingClientRect().toJSON());

  focus = () => this.evaluate((element) => element.focus());
  fill = (value) => this.evaluate(fill, value, "enabled");
  selectOption = (choice) => this.evaluate(selectOption, choice, "enabled");
  scrollIntoView = () => this.evaluate((element) => element.scrollIntoView({ block: "center", behavior: "instant" }));
  press = (chord) => this.focus().then(() => this.page.keyboard.press(chord));
  pressSequentially = (text) => this.focus().then(() => this.page.keyboard.type(text));
  selectText = () =>
    this.evaluate((element) => {
      element.focus();
      if (element.select) element.select();
      else getSelection().selectAllChildren(element);
    });

  /** Returns the element as WebDriver knows it. */
  element = (state = "clickable") => this.page.driver.executeScript(`return ${this.#when(state, "(element) => element")}`);

  /** The page may redraw or cover the element just after it was found, and then WebDriver refuses to click. */
  async click() {
    const refusals = [error.StaleElementReferenceError, error.ElementClickInterceptedError, error.ElementNotInteractableError];
    for (let tries = 1; ; tries++) {
      try {
        return await (await this.element()).click();
      } catch (failure) {
        if (tries === 5 || !refusals.some((kind) => failure instanceof kind)) throw failure;
      }
    }
  }

  check = async () => (await this.isChecked()) || this.click();
  uncheck = async () => (await this.isChecked()) && this.click();
  dblclick = async () =>
    this.page.driver
      .actions()
      .move({ origin: await this.element(), duration: 0 })
      .doubleClick()
      .perform();

  async tap() {
    const finger = new Pointer("finger", Pointer.Type.TOUCH);
    const moves = [finger.move({ origin: await this.element(), duration: 0 }), finger.press(), finger.release()];
    await this.page.driver
      .actions()
      .insert(finger, ...moves)
      .perform();
  }

  /** Drags from the element's middle to a point, given as fractions of its width and height. It returns those of the pixel that it reached. */
  async drag(across, down) {
    const origin = await this.element();
    const { x, y, width, height } = await this.boundingBox();
    const end = { x: Math.round(x + across * width), y: Math.round(y + down * height), duration: 0 };
    await this.page.driver.actions().move({ origin, duration: 0 }).press().move(end).release().perform();
    return [(end.x - x) / width, (end.y - y) / height];
  }
}

export class Page {
  #root = new Locator(this, []);
  locator = this.#root.locator;
  getByRole = this.#root.getByRole;
  getByText = this.#root.getByText;

  constructor({ driver, resize }) {
    this.driver = driver;
    this.setViewportSize = resize;
  }

  goto = (url) => this.#loaded(this.driver.get(url));
  reload = () => this.#loaded(this.driver.navigate().refresh());
  goBack = () => this.#loaded(this.driver.navigate().back());
  url = () => this.driver.getCurrentUrl();

  /** WebKit's driver may return before the page's scripts have run. */
  async #loaded(navigation) {
    await navigation;
    await this.run(`document.readyState === "complete" || new Promise((resolve) => addEventListener("load", () => resolve()))`);
  }

  /** Leaves the page, whatever state it is in. */
  async leave() {
    await this.driver
      .switchTo()
      .alert()
      .dismiss()
      .catch(() => {}); // a test that failed may have left a dialog open
    await this.run("window.probe?.letGo()");
    await this.goto("about:blank");
  }

  /** Starts to listen for an event of WebDriver BiDi, which WebKit lacks. It returns a function that waits for the event. */
  async nextEvent(name) {
    const bidi = await this.driver.getBidi();
    await bidi.subscribe(`browsingContext.${name}`);
    const coming = once(bidi, `browsingContext.${name}`);
    return async () => (await this.driver.wait(coming, timeoutMs, name))[0];
  }

  /** Returns the value of an expression in the page. */
  async run(expression) {
    const json = await this.driver.executeScript(`return (async () => JSON.stringify([await ${expression}]))()`);
    return JSON.parse(json)[0];
  }

  evaluate = (use, arg) => this.run(`(${use})(${literal(arg)})`);
  waitForFunction = (condition, arg) =>
    this.run(`probe.until(() => (${condition})(${literal(arg)}), ${literal(String(condition))}, ${timeoutMs})`);

  keyboard = {
    /** Presses a key, or a chord such as Control+z. */
    press: (chord) => {
      const pressed = chord.split("+").map((name) => keys[name] ?? name);
      const actions = this.driver.actions();
      for (const key of pressed) actions.keyDown(key);
      for (const key of pressed.toReversed()) actions.keyUp(key);
      return actions.perform();
    },
    type: (text) => this.driver.actions().sendKeys(text.replaceAll("\n", keys.Enter)).perform(),
  };

  mouse = {
    click: (x, y) => this.driver.actions().move({ x, y, duration: 0 }).click().perform(),
  };
}

// page.click(selector) is short for page.locator(selector).click(), and so on.
const shortcuts =
  "check click dblclick fill focus getAttribute innerText inputValue isChecked isVisible press selectOption textContent uncheck";
for (const method of shortcuts.split(" ")) {
  Page.prototype[method] = function (selector, ...args) {
    return this.locator(selector)[method](...args);
  };
}
