// Starting Chromium, Firefox and WebKit under WebDriver, and the few things that each does in its own way.
import { spawn } from "node:child_process";
import { once } from "node:events";
import fs from "node:fs";
import net from "node:net";
import os from "node:os";
import path from "node:path";
import { Capabilities, WebDriver } from "selenium-webdriver";
import chrome from "selenium-webdriver/chrome.js";
import firefox from "selenium-webdriver/firefox.js";
import { Executor, HttpClient } from "selenium-webdriver/http/index.js";
import { findFreePort } from "selenium-webdriver/net/portprober.js";
import { DriverService } from "selenium-webdriver/remote/index.js";

/** The browser under test. */
export const browserName = process.env.BROWSER_ENGINE ?? "chromium";

/** How long anything may take. It is generous, since only a test that fails waits so long. */
export const timeoutMs = Number(process.env.TEST_TIMEOUT_MS ?? 300_000);

/** Finds a program on the PATH. Selenium would download a driver that it was not given. */
function find(program) {
  const found = process.env.PATH.split(path.delimiter)
    .map((folder) => path.join(folder, program))
    .find(fs.existsSync);
  if (!found) throw new Error(`the tests need ${program} on the PATH`);
  return found;
}

/** With this and WebDriver BiDi, a test can answer the question before leaving a page. */
const leavePrompts = { webSocketUrl: true, unhandledPromptBehavior: { default: "ignore" } };

async function startChromium({ capabilities, env, downloads, dark, motion, webgpu }) {
  const options = new chrome.Options({ ...capabilities, ...leavePrompts })
    .setChromeBinaryPath(find("chromium"))
    .setUserPreferences({
      "download.default_directory": downloads,
      "profile.default_content_setting_values.automatic_downloads": 1,
    })
    .addArguments(
      "--headless",
      "--hide-scrollbars",
      webgpu ? "--enable-unsafe-webgpu" : "--disable-gpu",
      "--disable-dev-shm-usage",
    )
    .addArguments("--blink-settings=primaryHoverType=2,availableHoverTypes=2,primaryPointerType=4,availablePointerTypes=4") // a mouse
    .addArguments("--disable-background-networking", "--disable-component-update", "--disable-sync", "--disable-quic")
    .addArguments("--js-flags=--wasm-tiering-budget=200000000") // a short visit does not repay optimising the core
    .addArguments("--disable-breakpad", "--disable-extensions", "--no-first-run");
  if (process.getuid() === 0) options.addArguments("--no-sandbox");
  const driver = chrome.Driver.createSession(
    options,
    new chrome.ServiceBuilder(find("chromedriver")).setEnvironment(env).build(),
  );
  const features = [
    { name: "prefers-color-scheme", value: dark ? "dark" : "light" },
    { name: "prefers-reduced-motion", value: motion ? "no-preference" : "reduce" },
  ];
  await driver.sendDevToolsCommand("Emulation.setEmulatedMedia", { features });
  return { driver, resize: (viewport) => setViewport(driver, viewport) };
}

async function startFirefox({ capabilities, env, downloads, dark, motion }) {
  const options = new firefox.Options({ ...capabilities, ...leavePrompts })
    .setBinary(find("firefox-esr"))
    .addArguments("--headless");
  const preferences = {
    "layout.css.prefers-color-scheme.content-override": dark ? 0 : 1,
    "ui.prefersReducedMotion": motion ? 0 : 1,
    "ui.useOverlayScrollbars": 1,
    "ui.primaryPointerCapabilities": 6, // a mouse
    "browser.download.dir": downloads,
    "browser.download.folderList": 2,
    "browser.download.alwaysOpenPanel": false,
    "dom.disable_beforeunload": false,
    // geckodriver itself turns off updates, telemetry, Safe Browsing and remote settings.
    "network.captive-portal-service.enabled": false,
    "network.connectivity-service.enabled": false,
    "network.trr.mode": 5,
    "dom.ipc.processPrelaunch.enabled": false,
  };
  for (const [name, value] of Object.entries(preferences)) options.setPreference(name, value);
  const driver = firefox.Driver.createSession(
    options,
    new firefox.ServiceBuilder(find("geckodriver")).setEnvironment(env).build(),
  );
  return { driver, resize: (viewport) => setViewport(driver, viewport) };
}

/** Their windows cannot be made as narrow as a phone, but their viewports can. */
async function setViewport(driver, viewport) {
  const bidi = await driver.getBidi();
  await bidi.send({ method: "browsingContext.setViewport", params: { context: await driver.getWindowHandle(), viewport } });
}

/** WebKitGTK has no headless mode, so it gets a display of its own. It has no background services. */
async function startWebKit({ capabilities, env, dark, motion }) {
  // With no window manager, the focus follows the pointer. That rests at the middle of the screen, which every window must cover.
  const display = spawn(find("Xvfb"), ["-displayfd", "1", "-screen", "0", "400x400x24", "-nolisten", "tcp", "-terminate"], {
    stdio: ["ignore", "pipe", "ignore"],
  });
  const [number] = await once(display.stdout, "data");
  const settings = path.join(env.XDG_CONFIG_HOME, "gtk-3.0");
  fs.mkdirSync(settings, { recursive: true });
  fs.writeFileSync(path.join(settings, "settings.ini"), `[Settings]\ngtk-enable-animations=${motion}\n`);
  // Otherwise the browser's own controls keep the window wider than a phone.
  fs.writeFileSync(path.join(settings, "gtk.css"), "* { min-width: 0; font-size: 1px; margin: 0; padding: 0; border: 0; }");
  const port = await findFreePort("127.0.0.1");
  const service = new DriverService(find("WebKitWebDriver"), {
    loopback: true,
    port,
    args: [`--port=${port}`],
    env: {
      ...env,
      DISPLAY: `:${number}`.trim(),
      GTK_THEME: dark ? "Adwaita:dark" : "Adwaita",
      NO_AT_BRIDGE: "1",
      WEBKIT_DISABLE_COMPOSITING_MODE: "1",
    },
  });
  const executor = new Executor(service.start().then((url) => new HttpClient(url)));
  const driver = WebDriver.createSession(
    executor,
    new Capabilities({ ...capabilities, unhandledPromptBehavior: "ignore" }),
    async () => {
      await service.kill();
      display.kill();
    },
  );
  async function resize({ width, height }) {
    const window = driver.manage().window();
    const toolbar = (await window.getRect()).height - (await driver.executeScript("return innerHeight"));
    await window.setRect({ width, height: height + toolbar });
    await driver.wait(
      () => driver.executeScript(`return innerWidth === ${width} && innerHeight === ${height}`),
      timeoutMs,
      "resizing",
      20,
    );
  }
  return { driver, resize };
}

/** Starts a browser with a new profile. The system may have dark colours, motion (animation), or for Chromium webgpu. */
export async function startBrowser(system, name = browserName) {
  const start = { chromium: startChromium, firefox: startFirefox, webkit: startWebKit }[name];
  if (!start) throw new Error(`BROWSER_ENGINE must be chromium, firefox or webkit, not ${name}`);
  const home = fs.mkdtempSync(path.join(os.tmpdir(), "lmcipher-browser-"));
  const downloads = path.join(home, "downloads");
  fs.mkdirSync(downloads);
  // All traffic but the loopback's goes to a proxy that hangs up, so none can leave the machine.
  const deadEnd = net.createServer((socket) => socket.destroy()).unref();
  await once(deadEnd.listen(0, "127.0.0.1"), "listening");
  const proxy = `127.0.0.1:${deadEnd.address().port}`;
  const { driver, resize } = await start({
    capabilities: {
      proxy: { proxyType: "manual", httpProxy: proxy, sslProxy: proxy, noProxy: ["127.0.0.1"] },
      timeouts: { script: timeoutMs + 5000, pageLoad: timeoutMs },
    },
    env: { ...process.env, HOME: home, TMPDIR: home, XDG_CONFIG_HOME: home, XDG_CACHE_HOME: home, XDG_DATA_HOME: home },
    downloads,
    ...system,
  });
  async function close() {
    await driver.quit();
    fs.rmSync(home, { recursive: true, force: true, maxRetries: 10 });
  }
  return { driver, resize, close };
}
