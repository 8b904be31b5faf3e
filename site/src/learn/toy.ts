// SELM on a model with three weights, with a θ of one, two or three entries.
import { fill, h, svg } from "../ui/dom";
import { count } from "../ui/format";
import { reducedMotion } from "../ui/media";
import { newToy, type Toy, type Vector } from "./calls";
import { button, choice, controls, defined, slider } from "./controls";
import { Drawing, withMinusSign } from "./figure";
import { QuickStatus } from "./quick";
import { distanceToRod, project } from "./space";
import { pad, padSize, room, type View } from "./toy-views";

/** The time for which each step of a descent is shown. */
const stepMs = 110;
/** What θ can reach, for d = 1, 2 and 3. */
const subspaces = ["line", "plane", "whole room"];

/** Two decimals, and never a negative zero. */
const decimal = (x: number) => withMinusSign((Math.abs(x) < 0.005 ? 0 : x).toFixed(2));

function matrix(name: string, kind: string, columns: string[][]) {
  return h("div", { class: `matrix ${kind}` }, h("span", {}, name), h("div", { class: "mono" }, columns.map((column) => h("div", {}, column.map((entry) => h("span", {}, entry))))));
}

function equation({ toy, d, theta, hidden }: View) {
  const entries = (column: number[]) => column.map((x) => (hidden ? "?" : decimal(x)));
  return [
    matrix("P", "is-key", toy.projection.slice(0, d).map(entries)),
    "×",
    matrix("θ", "is-cipher", [theta.slice(0, d).map(decimal)]),
    "=",
    matrix("weights", "is-plain", [entries(project(toy.projection, theta))]),
  ];
}

function remark({ toy, d, theta, trail, hidden }: View): string {
  if (hidden) return `You know θ, and its length, ${decimal(Math.hypot(...theta))}. Each dot is where it leads under one of ${toy.guesses.length} guessed keys.`;
  const distance = distanceToRod(toy, theta);
  const gap = (distance - toy.radius).toFixed(2).replace("0.00", "less than 0.01");
  const after = trail.length > 0 ? ` after ${count(trail.length - 1, "step")}` : "";
  if (distance < toy.radius) return `On the rod${after}: the model recites the message. This θ is the ciphertext.${d === 1 ? " It was a lucky key: most lines miss." : ""}`;
  if (trail.length === defined(toy.descents[d - 1]).path.length) {
    return `Training fails. It is stuck${after}, because this line never comes nearer to the rod than ${gap}. Draw a new key, or give Alice more dials.`;
  }
  return `The weights are ${gap} from the rod, so the model babbles.`;
}

/** Calls move as a pointer is pressed or dragged, with how far it went since the last call. */
function onDrag(element: SVGElement, move: (event: PointerEvent, dx: number, dy: number) => void) {
  let last: PointerEvent | undefined;
  element.addEventListener("pointerdown", (event) => {
    element.setPointerCapture(event.pointerId);
    move((last = event), 0, 0);
  });
  element.addEventListener("pointermove", (event) => {
    if (!last || !element.hasPointerCapture(event.pointerId)) return;
    move(event, event.clientX - last.clientX, event.clientY - last.clientY);
    last = event;
  });
}

export function toyDemo(host: HTMLElement) {
  let toy: Toy | undefined;
  let trail: Vector[] = [];
  let timer: number | undefined;

  const d = choice("d, the number of dials", subspaces.map((name, i) => [i + 1, `${i + 1}: ${name}`] as const), endDescent);
  const dial = (name: string, value: number) => slider(name, { min: -2, max: 2, step: 0.01, value, format: decimal }, endDescent);
  const dials = [dial("θ₁", 0.8), dial("θ₂", -0.6), dial("θ₃", 0)] as const;
  const turn = slider("Turn the room", { min: -180, max: 180, value: 25, format: (a) => `${withMinusSign(String(a))}°` }, draw);
  const tilt = slider("Tilt the room", { min: 0, max: 90, value: 22, format: (a) => `${a}°` }, draw);
  const padSVG = svg("svg", { class: "pad", viewBox: `0 0 ${padSize} ${padSize}`, role: "img", "aria-label": "A pad on which to drag θ. The sliders also move it." });
  const scene = new Drawing(350);
  const product = h("div", { class: "equation" });
  const commentary = h("p", { class: "commentary", role: "status" });
  const hide = button("Hide P: be Eve", () => {
    hide.ariaPressed = String(hide.ariaPressed !== "true");
    endDescent();
  });
  const descend = button("Descend", () => showDescent(reducedMotion() ? Infinity : 1), "primary");
  const status = new QuickStatus(host);

  function draw() {
    const hidden = hide.ariaPressed === "true";
    descend.disabled = hidden;
    dials.forEach(({ element }, i) => (element.hidden = i >= d.value));
    if (!toy) return;
    // The sliders round θ, which could move the end of a descent off the rod.
    const theta = trail.at(-1) ?? (dials.map(({ value }, i) => (i < d.value ? value : 0)) as Vector);
    const view = { toy, d: d.value, theta, trail, hidden };
    const description = hidden ? "A cloud of possible weights" : `The ${defined(subspaces[d.value - 1])}, the rod and the weights`;
    fill(padSVG, pad(view));
    scene.draw(description, (width) => room(view, turn.value, tilt.value, width, scene.height));
    fill(product, equation(view));
    fill(commentary, remark(view));
  }

  /** Leaves θ where the sliders have it. */
  function endDescent() {
    clearTimeout(timer);
    trail = [];
    draw();
  }

  /** Shows the first so many points of the descent, and then plays the rest. */
  function showDescent(shown: number) {
    if (!toy) return;
    clearTimeout(timer);
    const { path } = defined(toy.descents[d.value - 1]);
    trail = path.slice(0, shown);
    dials.forEach((slider, i) => (slider.value = defined(trail.at(-1)?.[i])));
    draw();
    if (shown < path.length) timer = window.setTimeout(() => showDescent(shown + 1), stepMs);
  }

  function drawKey() {
    status.run(
      () => newToy(null),
      (result) => {
        toy = result;
        endDescent();
      },
    );
  }

  onDrag(padSVG, ({ clientX, clientY }) => {
    if (!toy) return;
    const box = padSVG.getBoundingClientRect();
    dials[0].value = toy.reach * ((2 * (clientX - box.left)) / box.width - 1);
    if (d.value > 1) dials[1].value = toy.reach * (1 - (2 * (clientY - box.top)) / box.height);
    endDescent();
  });
  onDrag(scene.svg, (_, dx, dy) => {
    // One pixel is one degree, and the turn wraps round from 180° to −180°.
    turn.value = ((turn.value - dx + 540) % 360) - 180;
    tilt.value += dy;
    draw();
  });

  hide.ariaPressed = "false";
  d.value = 2;
  fill(
    host,
    controls(d.element, descend, button("Draw a new key", drawKey), hide),
    status.element,
    commentary,
    h(
      "div",
      { class: "toy-views" },
      h("div", { class: "square" }, h("p", { class: "eyebrow" }, "Drag θ"), padSVG, h("div", {}, dials.map(({ element }) => element))),
      h("div", { class: "room" }, h("p", { class: "eyebrow" }, "The weights that it gives"), scene.element, controls(turn.element, tilt.element)),
    ),
    product,
  );
  draw();
  drawKey();
}
