export const DIRECTIONS = [0, 1, 2, 3] as const;
export type Direction = (typeof DIRECTIONS)[number];
export const TIME = 3;

export function eachDirection<T>(value: (direction: Direction) => T): [T, T, T, T] {
  return [value(0), value(1), value(2), value(3)];
}

/** The number of sites along x, y, z and t. */
export type Extents = readonly [number, number, number, number];

export function volumeOf([x, y, z, t]: Extents): number {
  return x * y * z * t;
}

export function describeExtents(extents: Extents): string {
  return extents.join('×');
}
