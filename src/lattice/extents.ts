/** The number of sites along x, y, z and t. */
export type Extents = readonly [number, number, number, number];

export function volumeOf([x, y, z, t]: Extents): number {
  return x * y * z * t;
}

export function describeExtents(extents: Extents): string {
  return extents.join('×');
}
