// The toy projection's two pictures: the pad on which θ is dragged, and the room of the weights.
import { type Child, svg } from "../ui/dom";
import type { Toy, Vector } from "./calls";
import { label, points } from "./figure";
import { contour, cross, distanceToRod, dot, intersection, origin, plus, project, viewAxes } from "./space";

export interface View {
  toy: Toy;
  /** The number of θ's entries, 1 to 3. The entries of theta past the d-th are 0. */
  d: number;
  theta: Vector;
  /** θ at each step of descent so far. It is empty if the reader placed θ. */
  trail: Vector[];
  /** True for Eve's view, which shows neither the projection nor the rod. */
  hidden: boolean;
}

/** The side of the pad, in the units of its viewBox. */
export const padSize = 200;
/** The distances from the rod at which the pad draws a contour. */
const contourLevels = [2.4, 2, 1.6, 1.2, 0.8, 0.4];
/** The rod has no ends. Half of it is drawn this long, which covers every point of it that θ can reach. */
const rodHalfLength = 4;

const segment = (kind: string, from: number[], to: number[]) => svg("polyline", { class: kind, points: points([from, to]) });
const circle = (kind: string, [cx, cy]: number[], r: number) => svg("circle", { class: kind, cx, cy, r });
const integersWithin = (reach: number) => Array.from({ length: 2 * reach + 1 }, (_, i) => i - reach);

/** Draws θ₁ across the pad. Up the pad is θ₂, or for d = 1 the distance from the rod. */
export function pad(view: View): Child {
  const { at, background } = view.d === 1 ? distanceCurve(view) : contourMap(view);
  return [
    background,
    svg("polyline", { class: "trail", points: points(view.trail.map(at)) }),
    view.trail.map((theta) => circle("step", at(theta), 1.5)),
    circle("current", at(view.theta), 6),
  ];
}

/** Maps −reach to reach onto the side of the pad. */
const padCoordinate = (value: number, reach: number) => (padSize / 2) * (1 + value / reach);

function distanceCurve({ toy, hidden }: View) {
  const { reach } = toy;
  const [baseline, unitsPerDistance, samples] = [padSize - 20, 45, 80];
  const height = (distance: number) => baseline - unitsPerDistance * distance;
  const at = (theta: Vector) => [padCoordinate(theta[0], reach), height(hidden ? 0 : distanceToRod(toy, theta))];
  const curve = Array.from({ length: samples + 1 }, (_, i) => at([reach * ((2 * i) / samples - 1), 0, 0]));
  const background = [
    integersWithin(reach - 1).map((m) => segment(m ? "grid" : "axis", [padCoordinate(m, reach), 18], [padCoordinate(m, reach), baseline])),
    segment("axis", [0, baseline], [padSize, baseline]),
    label(padSize - 4, baseline + 13, "θ₁", "end"),
    !hidden && [
      label(4, 12, "Distance from the rod", "start"),
      svg("rect", { class: "on-rod", width: padSize, y: height(toy.radius), height: baseline - height(toy.radius) }),
      svg("polyline", { class: "distance", points: points(curve) }),
    ],
  ];
  return { at, background };
}

function contourMap({ toy, theta, hidden }: View) {
  const { reach } = toy;
  const at = ([a, b]: Vector) => [padCoordinate(a, reach), padCoordinate(-b, reach)];
  const contourLine = (kind: string, distance: number) => svg("polygon", { class: kind, points: points(contour(toy, theta[2], distance).map(at)) });
  const background = [
    !hidden && [contourLevels.map((distance) => contourLine("contour", distance)), contourLine("on-rod", toy.radius)],
    integersWithin(reach - 1).map((m) => [segment(m ? "grid" : "axis", at([m, -reach, 0]), at([m, reach, 0])), segment(m ? "grid" : "axis", at([-reach, m, 0]), at([reach, m, 0]))]),
    label(padSize - 4, padSize / 2 - 6, "θ₁", "end"),
    label(padSize / 2 + 5, 12, "θ₂", "start"),
  ];
  return { at, background };
}

/** The corners of a square around the origin, in order. */
const squareCorners = (reach: number): [number, number][] => [[-reach, -reach], [reach, -reach], [reach, reach], [-reach, reach]];

/** Draws the room of the weights, seen from the given angles in degrees, in a box of this size in pixels. */
export function room({ toy, d, theta, trail, hidden }: View, turn: number, tilt: number, width: number, height: number): Child {
  const { reach, projection, direction } = toy;
  const { right, up, towards } = viewAxes(turn, tilt);
  // The room, with its axes' labels, is about 6.2 units wide and 6.7 high from any angle.
  const pixelsPerUnit = Math.min(width / 6.2, height / 6.7);
  const atWeights = (w: Vector) => [width / 2 + pixelsPerUnit * dot(w, right), height * 0.48 - pixelsPerUnit * dot(w, up)];
  const atTheta = (t: Vector) => atWeights(project(projection, t));

  const floor = integersWithin(reach).map((m) => [
    segment("grid", atWeights([m, -reach, -reach]), atWeights([m, reach, -reach])),
    segment("grid", atWeights([-reach, m, -reach]), atWeights([reach, m, -reach])),
  ]);
  const axes = ([[1, 0, 0], [0, 1, 0], [0, 0, 1]] satisfies Vector[]).map((axis, i) => {
    const [x = 0, y = 0] = atWeights(plus(origin, reach + 0.75, axis));
    return [segment("axis", atWeights(plus(origin, -reach, axis)), atWeights(plus(origin, reach + 0.5, axis))), label(x, y + 4, `w${"₁₂₃".charAt(i)}`)];
  });
  if (hidden) return [floor, axes, toy.guesses.map((guess) => circle("guessed", atWeights(project(guess, theta)), 2.5))];

  /** The weights that θ can reach: a line, a plane, or the room, drawn as its six walls. */
  function subspace(): Child {
    if (d === 1) return segment("subspace line", atTheta([-reach, 0, 0]), atTheta([reach, 0, 0]));
    if (d === 2) {
      return [
        svg("polygon", { class: "subspace plane", points: points(squareCorners(reach).map(([a, b]) => atTheta([a, b, 0]))) }),
        integersWithin(reach - 1).map((m) => [segment("mesh", atTheta([m, -reach, 0]), atTheta([m, reach, 0])), segment("mesh", atTheta([-reach, m, 0]), atTheta([reach, m, 0]))]),
      ];
    }
    const wall = (corner: (a: number, b: number) => Vector) => svg("polygon", { class: "subspace wall", points: points(squareCorners(reach).map(([a, b]) => atWeights(corner(a, b)))) });
    return [-reach, reach].map((c) => [wall((a, b) => [a, b, c]), wall((a, b) => [a, c, b]), wall((a, b) => [c, a, b])]);
  }

  // The rod is cut where it crosses the plane, and the half that is further from the viewer is drawn first.
  const normal = cross(projection[0], projection[1]);
  const crossing = project(projection, intersection(projection, toy.point, direction));
  const nearSide = Math.sign(dot(normal, towards) * dot(normal, direction)) || 1;
  const halfRod = (side: number) => {
    const half = segment("rod", atWeights(crossing), atWeights(plus(toy.point, rodHalfLength * side, direction)));
    half.setAttribute("stroke-width", String(2 * toy.radius * pixelsPerUnit));
    return half;
  };
  const [farHalf, nearHalf] = [halfRod(-nearSide), halfRod(nearSide)];
  const weights = project(projection, theta);
  const shadow = atWeights([weights[0], weights[1], -reach]);
  return [
    floor,
    d === 2 ? [farHalf, subspace(), axes, nearHalf] : d === 1 ? [axes, farHalf, nearHalf, subspace()] : [subspace(), axes, farHalf, nearHalf],
    segment("drop-line", atWeights(weights), shadow),
    circle("step", shadow, 2),
    svg("polyline", { class: "trail", points: points(trail.map(atTheta)) }),
    circle("current", atWeights(weights), 7),
  ];
}
