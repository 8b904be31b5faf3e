// An animation in five scenes: Alice encrypts a message, Bob decrypts it, and Eve tries to.
import { type Child, fill, h, svg } from "../ui/dom";
import { size } from "../ui/format";
import { reducedMotion } from "../ui/media";
import { Task } from "../ui/task";
import { type Frame, type Journey, send, tuning } from "./calls";
import { button, choice, controls, defined, form, slider, textField, whenSeen } from "./controls";
import { thetaBars, withCommas } from "./figure";

/** The number of θ's entries. */
const dim = 2000;
const dials = { across: 8, down: 3 };
const scenes = ["Start", "Tune", "Send", "Bob", "Eve"];
const [tuneScene, sendScene, bobScene, eveScene] = [1, 2, 3, 4];
/** The time for which a scene is shown, and each step of the tuning. */
const [sceneMs, frameMs] = [2600, 170];

/** Line breaks and other unprintable bytes become dots, so that a recital stays on its lines. */
const printable = (text: string) => text.replace(/\p{Cc}/gu, "·");

/** A person's copy of the model: a few of its weights as dials, and what it says. */
class PersonView {
  private readonly needles = Array.from({ length: dials.across * dials.down }, () => svg("line", { y2: -8 }));
  private readonly key = h("span", { class: "tag" });
  private readonly recital = h("p", { class: "recital mono" });
  readonly element: HTMLElement;

  constructor(name: string, ...extra: Child[]) {
    const faces = this.needles.map((needle, i) =>
      svg("g", { transform: `translate(${(i % dials.across) * 26 + 13},${Math.floor(i / dials.across) * 26 + 13})` }, svg("circle", { r: 10.5 }), needle),
    );
    this.element = h(
      "div",
      { class: `person ${name.toLowerCase()}` },
      h("div", { class: "row spread" }, h("h3", {}, name), this.key),
      svg("svg", { class: "dials", viewBox: `0 0 ${dials.across * 26} ${dials.down * 26}`, "aria-hidden": "true" }, faces),
      h("div", {}, h("p", { class: "eyebrow" }, "The model says"), this.recital),
      extra,
    );
  }

  /** A weight that has changed by quarterTurn has its needle at 90°. Letters of the recital that match the message are marked. */
  show(active: boolean, key: string, frame: Frame | undefined, quarterTurn: number, message: string) {
    this.element.classList.toggle("active", active);
    this.key.textContent = key;
    this.key.classList.toggle("warn", key === "has the key");
    this.needles.forEach((needle, i) => (needle.style.rotate = `${(90 * (frame?.change[i] ?? 0)) / quarterTurn}deg`));
    const wanted = Array.from(printable(message));
    fill(this.recital, Array.from(printable(frame?.recital ?? "…"), (c, i) => (c === wanted[i] ? h("mark", {}, c) : c)));
  }
}

function caption(scene: number, onlyTheta: boolean, journey: Journey | undefined): string {
  if (!journey) return "Encrypt a message, and follow it from Alice to Bob.";
  if (scene === eveScene && onlyTheta && journey.eve.recital === journey.bob) return "Eve must guess the key. Her model says the message only by luck: so short a text is easy to hit on.";
  return defined(
    [
      `Everyone starts with the same model, which knows some English and nothing of the message.${onlyTheta ? " Only Alice and Bob have the key." : ""}`,
      onlyTheta ? "Alice adjusts θ. Through the key’s projection it turns every dial, until the model recites her message." : "Alice turns the dials until the model recites her message.",
      onlyTheta ? "She sends θ alone. That is the ciphertext, and Eve copies it." : "She sends how far each dial has turned, and Eve copies that.",
      onlyTheta ? "Bob’s key gives the same projection, so his dials land where Alice’s did. His model says the message." : "Bob turns his dials to match, and his model says the message.",
      onlyTheta ? "Eve has θ, but must guess the key. Her dials turn just as far, the wrong ways, and her model babbles." : "So does Eve. Nothing was secret, so she reads it as well.",
    ][scene],
  );
}

export function overviewDemo(host: HTMLElement) {
  let journey: Journey | undefined;
  let timer: number | undefined;
  /** The message of the latest encryption to start. */
  let encrypting = "";

  const message = textField("Alice’s message", "Meet me at the old mill at noon.");
  const sends = choice("Alice sends", [["theta", "Only θ"], ["all", "The whole change"]], draw);
  const scene = choice("Scene", scenes.map((name, i) => [i, name] as const), () => {
    pause();
    step.value = Number(step.input.max);
    draw();
  });
  const step = slider("Step", { min: 0, max: 0, value: 0, format: (i) => String(journey?.frames[i]?.step ?? 0) }, () => {
    pause();
    scene.value = tuneScene;
    draw();
  });
  const playing = button("Play", playOrPause, "primary play");
  const [alice, bob, eve] = [new PersonView("Alice", step.element), new PersonView("Bob"), new PersonView("Eve")];
  const payload = h("div", { class: "payload" });
  const stage = h("div", { class: "journey" }, alice.element, h("div", { class: "wire" }, payload), bob.element, h("div", { class: "eve-wire" }), eve.element);
  const commentary = h("p", { class: "commentary", role: "status" });
  const status = h("div");
  const task = new Task(status);

  function draw() {
    const [current, onlyTheta] = [scene.value, sends.value === "theta"];
    step.input.disabled = !journey;
    const [first, last] = [journey?.frames[0], journey?.frames.at(-1)];
    const now = current < tuneScene ? first : current === tuneScene ? journey?.frames[step.value] : last;
    // A quarter turn is 1.5 times the root mean square of the final changes, so that most needles stay within one.
    const quarterTurn = 1.5 * Math.sqrt((last?.change ?? [1]).reduce((sum, x, _, all) => sum + (x * x) / all.length, 0)) || 1;
    const [text, key] = [journey?.bob ?? "", onlyTheta ? "has the key" : "no key"];
    alice.show(current <= tuneScene, key, now, quarterTurn, current >= tuneScene ? text : "");
    bob.show(current === 0 || current === bobScene, key, current >= bobScene && last ? { ...last, recital: text } : first, quarterTurn, current >= bobScene ? text : "");
    eve.show(current === 0 || current === eveScene, onlyTheta && current === eveScene ? "guessed key" : "no key", current < eveScene ? first : onlyTheta ? journey?.eve : last, quarterTurn, !onlyTheta && current === eveScene ? text : "");

    const part = (frame: Frame) => (onlyTheta ? frame.theta : frame.change).slice(0, 32);
    const count = onlyTheta ? journey?.dim : journey?.weights;
    fill(
      payload,
      h("b", {}, onlyTheta ? "θ" : "The change"),
      now && last && thetaBars(part(now), Math.max(...part(last).map(Math.abs))),
      count && h("span", {}, `${withCommas(count)} numbers`, h("br"), size(count * Float32Array.BYTES_PER_ELEMENT)),
    );
    stage.dataset.payload = current < sendScene ? "written" : current === sendScene ? "sent" : "received";
    const words = caption(current, onlyTheta, journey);
    if (commentary.textContent !== words) commentary.textContent = words;
  }

  function pause() {
    clearTimeout(timer);
    timer = undefined;
    playing.textContent = "Play";
  }

  /** Play follows the message in the box, so it encrypts that first if it has not been. */
  function playOrPause() {
    if (timer !== undefined) pause();
    else if (journey?.bob === message.input.value) play();
    else if (!task.running) encrypt();
  }

  function play() {
    pause();
    playing.textContent = "Pause";
    if (scene.value === eveScene) scene.value = 0;
    if (scene.value === 0) step.value = 0;
    draw();
    timer = window.setTimeout(advance, sceneMs / 2);
  }

  function advance() {
    const framesLeft = () => scene.value === tuneScene && step.value < Number(step.input.max);
    if (framesLeft()) step.value++;
    else scene.value++;
    // With reduced motion the recital does not flicker through its steps.
    if (reducedMotion()) step.value = Number(step.input.max);
    draw();
    if (scene.value === eveScene) pause();
    else timer = window.setTimeout(advance, framesLeft() ? frameMs : sceneMs);
  }

  function encrypt() {
    const text = message.input.value;
    if (task.running && text === encrypting) return;
    const label = task.running ? "Alice drops the last message, and tunes the model for this one" : "Alice is tuning the model";
    encrypting = text;
    void task.run(`${label}…`, async (signal) => {
      pause();
      journey = undefined;
      [scene.value, step.value] = [0, 0];
      draw();
      const onProgress = (n: number) => task.progress(undefined, `${label}: step ${n}`);
      journey = await send({ message: text, dim }, { signal, onProgress, core: tuning });
      step.input.max = String(journey.frames.length - 1);
      step.value = journey.frames.length - 1;
      scene.value = eveScene;
      if (reducedMotion()) draw();
      else play();
    });
  }

  fill(
    host,
    form("Encrypt", encrypt, message.element),
    status,
    controls(sends.element, scene.element, playing),
    commentary,
    stage,
    h("p", { class: "note" }, `This is SELM as first published, which is not safe: see part three. The dials are ${dials.across * dials.down} of the model’s real weights, with their changes magnified.`),
  );
  draw();
  // After an encryption has failed or been cancelled there is nothing to show, so using a control starts another.
  for (const { element } of [sends, scene]) {
    element.addEventListener("change", () => {
      if (!journey && !task.running) encrypt();
    });
  }
  whenSeen(host, () => {
    if (!status.dataset.state) encrypt();
  });
}
