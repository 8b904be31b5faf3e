// A message's way from Alice to Bob, and what Eve makes of it, in five scenes.
import { type Child, fill, h, svg } from "../ui/dom";
import { size } from "../ui/format";
import { reducedMotion } from "../ui/media";
import { Task } from "../ui/task";
import { type Frame, type Journey, send, tuning } from "./calls";
import { button, choice, controls, form, must, slider, textField, whenSeen } from "./controls";
import { thetaBars, whole } from "./figure";

const dim = 2000;
const dials = { across: 8, down: 3 };
const scenes = ["Start", "Tune", "Send", "Bob", "Eve"];
const [tune, travel, bobReads, eveTries] = [1, 2, 3, 4];
const [sceneMs, frameMs] = [2600, 170];

/** Line breaks and other unprintable bytes get a mark, so that a recital keeps its shape. */
const printable = (text: string) => text.replace(/\p{Cc}/gu, "·");

/** A person's copy of the model: a few of its weights as dials, and what it says. */
class Desk {
  private readonly needles = Array.from({ length: dials.across * dials.down }, () => svg("line", { y2: -8 }));
  private readonly key = h("span", { class: "tag" });
  private readonly says = h("p", { class: "says mono" });
  readonly element: HTMLElement;

  constructor(name: string, ...extra: Child[]) {
    const faces = this.needles.map((needle, i) =>
      svg("g", { transform: `translate(${(i % dials.across) * 26 + 13},${Math.floor(i / dials.across) * 26 + 13})` }, svg("circle", { r: 10.5 }), needle),
    );
    this.element = h(
      "div",
      { class: `desk ${name.toLowerCase()}` },
      h("div", { class: "row spread" }, h("h3", {}, name), this.key),
      svg("svg", { class: "dials", viewBox: `0 0 ${dials.across * 26} ${dials.down * 26}`, "aria-hidden": "true" }, faces),
      h("div", {}, h("p", { class: "eyebrow" }, "The model says"), this.says),
      extra,
    );
  }

  /** A change of turn is drawn as a quarter turn. Letters that match those of message are marked. */
  show(active: boolean, key: string, frame: Frame | undefined, turn: number, message: string) {
    this.element.classList.toggle("active", active);
    this.key.textContent = key;
    this.key.classList.toggle("warn", key === "has the key");
    this.needles.forEach((needle, i) => (needle.style.rotate = `${(90 * (frame?.change[i] ?? 0)) / turn}deg`));
    const wanted = Array.from(printable(message));
    fill(this.says, Array.from(printable(frame?.recital ?? "…"), (c, i) => (c === wanted[i] ? h("mark", {}, c) : c)));
  }
}

function caption(scene: number, short: boolean, journey: Journey | undefined): string {
  if (!journey) return "Encrypt a message, and follow it from Alice to Bob.";
  if (scene === eveTries && short && journey.eve.recital === journey.bob) return "Eve must guess the key. Her model says the message only by luck: so short a text is easy to hit on.";
  return must(
    [
      `Everyone starts with the same model, which knows some English and nothing of the message.${short ? " Only Alice and Bob have the key." : ""}`,
      short ? "Alice adjusts θ. Through the key’s projection it turns every dial, until the model recites her message." : "Alice turns the dials until the model recites her message.",
      short ? "She sends θ alone. That is the ciphertext, and Eve copies it." : "She sends how far each dial has turned, and Eve copies that.",
      short ? "Bob’s key gives the same projection, so his dials land where Alice’s did. His model says the message." : "Bob turns his dials to match, and his model says the message.",
      short ? "Eve has θ, but must guess the key. Her dials turn just as far, the wrong ways, and her model babbles." : "So does Eve. Nothing was secret, so she reads it as well.",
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
    scene.value = tune;
    draw();
  });
  const playing = button("Play", playOrPause, "primary play");
  const [alice, bob, eve] = [new Desk("Alice", step.element), new Desk("Bob"), new Desk("Eve")];
  const parcel = h("div", { class: "parcel" });
  const stage = h("div", { class: "journey" }, alice.element, h("div", { class: "wire" }, parcel), bob.element, h("div", { class: "tap" }), eve.element);
  const said = h("p", { class: "said", role: "status" });
  const status = h("div");
  const task = new Task(status);

  function draw() {
    const [at, short] = [scene.value, sends.value === "theta"];
    step.input.disabled = !journey;
    const [first, last] = [journey?.frames[0], journey?.frames.at(-1)];
    const now = at < tune ? first : at === tune ? journey?.frames[step.value] : last;
    const turn = 1.5 * Math.sqrt((last?.change ?? [1]).reduce((sum, x, _, all) => sum + (x * x) / all.length, 0)) || 1;
    const [text, key] = [journey?.bob ?? "", short ? "has the key" : "no key"];
    alice.show(at <= tune, key, now, turn, at >= tune ? text : "");
    bob.show(at === 0 || at === bobReads, key, at >= bobReads && last ? { ...last, recital: text } : first, turn, at >= bobReads ? text : "");
    eve.show(at === 0 || at === eveTries, short && at === eveTries ? "guessed key" : "no key", at < eveTries ? first : short ? journey?.eve : last, turn, !short && at === eveTries ? text : "");

    const part = (frame: Frame) => (short ? frame.theta : frame.change).slice(0, 32);
    const count = short ? journey?.dim : journey?.weights;
    fill(
      parcel,
      h("b", {}, short ? "θ" : "The change"),
      now && last && thetaBars(part(now), Math.max(...part(last).map(Math.abs))),
      count && h("span", {}, `${whole(count)} numbers`, h("br"), size(4 * count)),
    );
    stage.dataset.parcel = at < travel ? "written" : at === travel ? "sent" : "received";
    const words = caption(at, short, journey);
    if (said.textContent !== words) said.textContent = words;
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
    if (scene.value === eveTries) scene.value = 0;
    if (scene.value === 0) step.value = 0;
    draw();
    timer = window.setTimeout(advance, sceneMs / 2);
  }

  function advance() {
    const framesLeft = () => scene.value === tune && step.value < Number(step.input.max);
    if (framesLeft()) step.value++;
    else scene.value++;
    // With reduced motion the recital does not flicker through its steps.
    if (reducedMotion()) step.value = Number(step.input.max);
    draw();
    if (scene.value === eveTries) pause();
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
      scene.value = eveTries;
      if (reducedMotion()) draw();
      else play();
    });
  }

  fill(
    host,
    form("Encrypt", encrypt, message.element),
    status,
    controls(sends.element, scene.element, playing),
    said,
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
