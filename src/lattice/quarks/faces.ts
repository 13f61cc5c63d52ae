/**
 * Where a domain's quark fields meet those of its neighbours. There is a face for each way out of the domain. It has
 * a place for each site of one parity that a step this way leaves from, in the order of the other three coordinates.
 * The site that the step reaches has the same three, so both ranks know the place.
 *
 * Faces lie end to end, each padded to whole lanes. With several columns, those of a few places lie side by side, so
 * that a face is still one stretch of its array.
 */
import { Bool, type Index, type Int, select, target, uint, when } from '../../compute/language/index.js';
import type { Target } from '../../compute/program.js';
import { type Direction, DIRECTIONS, type Geometry, type Site } from '../geometry.js';

export interface Face {
  mu: Direction;
  /** Whether the way out is along +μ̂. */
  ahead: boolean;
  /** Its places. */
  first: number;
  sites: number;
  padded: number;
}

export function inWholeLanes(sites: number, { lanes }: Target): number {
  return Math.ceil(sites / lanes) * lanes;
}

export function facesOf({ split, local, halfVolume }: Geometry, on: Target): Face[] {
  const faces: Face[] = [];
  for (const mu of split) {
    const sites = halfVolume / local[mu];
    for (const ahead of [true, false])
      faces.push({ mu, ahead, first: placesOn(faces), sites, padded: inWholeLanes(sites, on) });
  }
  return faces;
}

export function placesOn(faces: readonly Face[]): number {
  return faces.reduce((places, { padded }) => places + padded, 0);
}

/** For items that are dealt to the columns in turn, a subgroup's worth at a time. */
export function placeAndColumn(item: Int, columns: Index): { place: Int; column: Int } {
  const { lanes } = target();
  const turn = item.div(lanes);
  return { place: turn.div(uint(columns)).mul(lanes).add(item.rem(lanes)), column: turn.rem(uint(columns)) };
}

/** The inverse of `placeAndColumn`. */
export function itemAt(place: Int, column: Index, columns: Index): Int {
  const { lanes } = target();
  return place.div(lanes).mul(uint(columns)).add(uint(column)).mul(lanes).add(place.rem(lanes));
}

/** The fastest first. */
function directionsWithin({ mu }: Face): Direction[] {
  return DIRECTIONS.filter((direction) => direction !== mu);
}

/** For a step from x that leaves the domain. */
export function placeOfStep(geometry: Geometry, x: Site, mu: Index, ahead: Bool): Int {
  return facesOf(geometry, target()).reduce((found, face) => {
    const order = directionsWithin(face).reduceRight(
      (slower, direction) => slower.mul(geometry.local[direction]).add(x.local[direction]),
      uint(0),
    );
    const isFace = uint(mu)
      .eq(face.mu)
      .and(face.ahead ? ahead : ahead.not());
    return select(isFace, order.shr(1).add(face.first), found);
  }, uint(0));
}

/** The site of this parity that has a place on a face, on the domain's last layer along its direction or its first. */
export function siteOnFace(
  geometry: Geometry,
  face: Face,
  place: Int,
  parity: Int,
  layer: 'first' | 'last',
): Site {
  const { local } = geometry;
  const depth = uint(layer === 'last' ? local[face.mu] - 1 : 0);
  const coordinates: [Int, Int, Int, Int] = [depth, depth, depth, depth];
  const within = directionsWithin(face);
  let rest = place.sub(face.first).mul(2);
  for (const direction of within) {
    coordinates[direction] = rest.rem(local[direction]);
    rest = rest.div(local[direction]);
  }
  const fastest = within[0] as Direction;
  const isOff = coordinates.reduce((sum, coordinate) => sum.add(coordinate), parity).and(1);
  coordinates[fastest] = coordinates[fastest].add(isOff);
  return geometry.siteAt(coordinates, parity);
}

/** Runs `work` with the face that has this place, unless the place is padding. Each face has its own code. */
export function withFaceOf(geometry: Geometry, place: Int, work: (face: Face) => void): void {
  for (const face of facesOf(geometry, target())) {
    const hasBegun = face.first === 0 ? Bool.of(true) : place.ge(face.first);
    when(hasBegun.and(place.lt(face.first + face.sites)), () => work(face));
  }
}
