/** Vectors of two or three numbers, for work on a few cells. Loops over a whole mesh use its flat arrays. */

export type Vector = readonly number[];

export const minus = (a: Vector, b: Vector): number[] => a.map((value, axis) => value - (b[axis] ?? 0));
export const dot = (a: Vector, b: Vector): number =>
  a.reduce((sum, value, axis) => sum + value * (b[axis] ?? 0), 0);
export const norm = (a: Vector): number => Math.sqrt(dot(a, a));
export const times = (factor: number, a: Vector): number[] => a.map((value) => factor * value);
export const unit = (a: Vector): number[] => times(1 / norm(a), a);
export const distance = (a: Vector, b: Vector): number => norm(minus(a, b));

/** a + factor × b */
export function plusMultiple(a: Vector, factor: number, b: Vector): number[] {
  return a.map((value, axis) => value + factor * (b[axis] ?? 0));
}

/** Summed as offsets from the first, so that a coordinate which all corners share comes out exactly. */
export function centreOf(corners: readonly Vector[]): Vector {
  const [first = []] = corners;
  return corners.reduce((sum, corner) => plusMultiple(sum, 1 / corners.length, minus(corner, first)), first);
}

/** Of an edge in 2D, as long as the edge; of a triangle in 3D, as long as twice its area. */
export function normalOf([a = [], b = [], c]: readonly Vector[]): Vector {
  const [ux = 0, uy = 0, uz = 0] = minus(b, a);
  if (!c) return [uy, -ux];
  const [vx = 0, vy = 0, vz = 0] = minus(c, a);
  return [uy * vz - uz * vy, uz * vx - ux * vz, ux * vy - uy * vx];
}

export function longestEdge(corners: readonly Vector[]): number {
  return Math.max(...corners.flatMap((a, index) => corners.slice(0, index).map((b) => distance(a, b))));
}
