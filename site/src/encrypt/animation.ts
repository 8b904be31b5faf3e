// Replays the steps of an encryption slowly: what the model says at each step, and θ as a grid of signs.
import { fromBase64 } from "../ui/bytes";
import { byId, fill, onClick } from "../ui/dom";
import { count } from "../ui/format";
import { reducedMotion } from "../ui/media";
import type { Snapshot } from "./calls";
import { compare } from "./model-output";

const figure = byId("animation", HTMLElement);
const slider = byId("animation-step", HTMLInputElement);
const canvas = byId("animation-theta", HTMLCanvasElement);

/** θ has a row for each bit of a byte. */
const rows = 8;
/** The steps take about this long in all, which is time enough to watch the text settle. */
const totalMs = 3200;
/** A search of few steps would drag if each took its full share of totalMs. */
const maxFrameMs = 450;
/** The first frame stays longer, so that the untuned model's text can be read. */
const firstFrameMs = 1100;
/** The grid shows the θ of the first chunk, which holds this many bytes of the message. */
const chunkBytes = 64;

let frames: Snapshot[] = [];
let message: Uint8Array = new Uint8Array();
let timer = 0;

function drawTheta(theta: string) {
  const context = canvas.getContext("2d");
  if (!context) return;
  canvas.width = Math.ceil(theta.length / rows);
  canvas.height = rows;
  const style = getComputedStyle(canvas);
  for (let i = 0; i < theta.length; i++) {
    context.fillStyle = style.getPropertyValue(theta[i] === "+" ? "--key" : theta[i] === "-" ? "--sheet" : "--line");
    context.fillRect(i % canvas.width, Math.floor(i / canvas.width), 1, 1);
  }
}

function draw(index: number) {
  const frame = frames[index];
  if (!frame) return;
  const output = fromBase64(frame.text);
  const { view, right } = compare(output, message);
  const compared = `${output.length < message.length ? "the first " : ""}${count(output.length, "byte")}`;
  const caption = `${frame.step === 0 ? "Untuned" : `Step ${frame.step}`}: ${right} of ${compared} right`;
  fill(byId("animation-text", HTMLElement), view);
  fill(byId("animation-caption", HTMLElement), caption);
  fill(
    byId("animation-note", HTMLElement),
    `The nudge for the first ${count(Math.min(message.length, chunkBytes), "byte")}: ${count(frame.theta.length, "coordinate")}, ${frame.step === 0 ? "all still zero" : "each +1 or −1"}.`,
    output.length < message.length && " The rest of the message is memorised in the same way.",
  );
  drawTheta(frame.theta);
  slider.value = String(index);
  slider.ariaValueText = caption;
}

function play(index = 0) {
  clearTimeout(timer);
  draw(index);
  const wait = index === 0 ? firstFrameMs : Math.min(totalMs / frames.length, maxFrameMs);
  if (index + 1 < frames.length) timer = window.setTimeout(() => play(index + 1), wait);
}

export function showAnimation(newFrames: Snapshot[], newMessage: Uint8Array) {
  [frames, message] = [newFrames, newMessage];
  figure.hidden = false;
  slider.max = String(frames.length - 1);
  play(reducedMotion() ? frames.length - 1 : 0);
}

export function hideAnimation() {
  clearTimeout(timer);
  figure.hidden = true;
}

onClick("animation-play", () => play());
slider.addEventListener("input", () => {
  clearTimeout(timer);
  draw(slider.valueAsNumber);
});
