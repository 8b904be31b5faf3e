// The recording of a fine-tuning, played slowly enough to follow.
import { byId, fill, onClick } from "../ui/dom";
import { count } from "../ui/format";
import { reducedMotion } from "../ui/media";
import type { Frame } from "./calls";
import { compare, fromBase64 } from "./recital";

const figure = byId("film", HTMLElement);
const slider = byId("film-step", HTMLInputElement);
const canvas = byId("film-theta", HTMLCanvasElement);

/** θ has a row for each bit of a byte. */
const rows = 8;
const playMs = 3200;

let frames: Frame[] = [];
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
  const recital = fromBase64(frame.text);
  const { view, right } = compare(recital, message);
  const compared = `${recital.length < message.length ? "the first " : ""}${count(recital.length, "byte")}`;
  const caption = `${frame.step === 0 ? "Untuned" : `Step ${frame.step}`}: ${right} of ${compared} right`;
  fill(byId("film-text", HTMLElement), view);
  fill(byId("film-caption", HTMLElement), caption);
  fill(
    byId("film-note", HTMLElement),
    `The nudge for the first ${count(Math.min(message.length, 64), "byte")}: ${count(frame.theta.length, "coordinate")}, ${frame.step === 0 ? "all still zero" : "each +1 or −1"}.`,
    recital.length < message.length && " The rest of the message is memorised in the same way.",
  );
  drawTheta(frame.theta);
  slider.value = String(index);
  slider.ariaValueText = caption;
}

function play(index = 0) {
  clearTimeout(timer);
  draw(index);
  // The untuned model is worth a longer look.
  const wait = index === 0 ? 1100 : Math.min(playMs / frames.length, 450);
  if (index + 1 < frames.length) timer = window.setTimeout(() => play(index + 1), wait);
}

export function showFilm(film: Frame[], of: Uint8Array) {
  [frames, message] = [film, of];
  figure.hidden = false;
  slider.max = String(frames.length - 1);
  play(reducedMotion() ? frames.length - 1 : 0);
}

export function hideFilm() {
  clearTimeout(timer);
  figure.hidden = true;
}

onClick("film-play", () => play());
slider.addEventListener("input", () => {
  clearTimeout(timer);
  draw(slider.valueAsNumber);
});
