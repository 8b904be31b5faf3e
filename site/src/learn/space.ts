// Geometry for the drawings of the toy projection.
import type { Projection, Toy, Vector } from "./calls";

export const dot = (a: Vector, b: Vector) => a[0] * b[0] + a[1] * b[1] + a[2] * b[2];
/** Returns a + scale × b. */
export const plus = (a: Vector, scale: number, b: Vector): Vector => [a[0] + scale * b[0], a[1] + scale * b[1], a[2] + scale * b[2]];
export const cross = (a: Vector, b: Vector): Vector => [a[1] * b[2] - a[2] * b[1], a[2] * b[0] - a[0] * b[2], a[0] * b[1] - a[1] * b[0]];
export const origin: Vector = [0, 0, 0];
const unit = (a: Vector) => plus(origin, 1 / Math.hypot(...a), a);

/** Returns the weights Pθ. */
export const project = ([u, v, w]: Projection, [a, b, c]: Vector) => plus(plus(plus(origin, a, u), b, v), c, w);

/** The distance from the weights that θ gives to the axis of the rod. */
export const distanceToRod = (toy: Toy, theta: Vector) => Math.hypot(...cross(plus(project(toy.projection, theta), -1, toy.point), toy.direction));

/** The θ, with a third entry of 0, at which the line through point along direction meets the plane of P's first two columns. */
export function intersection([u, v]: Projection, point: Vector, direction: Vector): Vector {
  const volume = dot(u, cross(v, direction));
  return [dot(point, cross(v, direction)) / volume, dot(u, cross(point, direction)) / volume, 0];
}

/** The closed curve of θ₁ and θ₂ that put the weights at this distance from the rod's axis, while θ₃ is held fixed. */
export function contour({ projection, point, direction }: Toy, theta3: number, distance: number): Vector[] {
  const corners = 64;
  const centre = plus(point, -theta3, projection[2]);
  const side = unit(cross(direction, projection[0]));
  const up = cross(direction, side);
  return Array.from({ length: corners }, (_, i) => {
    const angle = (2 * Math.PI * i) / corners;
    return intersection(projection, plus(plus(centre, distance * Math.cos(angle), side), distance * Math.sin(angle), up), direction);
  });
}

/** The directions of the screen's right, its top, and the viewer, for angles in degrees. */
export function viewAxes(turn: number, tilt: number) {
  const [a, b] = [(turn * Math.PI) / 180, (tilt * Math.PI) / 180];
  const right: Vector = [-Math.sin(a), Math.cos(a), 0];
  const towards: Vector = [Math.cos(a) * Math.cos(b), Math.sin(a) * Math.cos(b), Math.sin(b)];
  return { right, up: cross(towards, right), towards };
}
