/**
 * Splits the links of one direction μ into colours, so that no two of a colour are in one loop of the action,
 * and all of them can be updated at once.
 *
 * For plaquettes the parity of the site will do. Rectangles also join the links at x and x + 2ν̂, and at x and x + μ̂ ± ν̂.
 * There each coordinate is given a label from 0 to 3 that differs from those of its next two neighbours, and the colour
 * is the sum of the four labels modulo 4, together with the parity of x_μ. Labels follow the coordinates on the whole
 * lattice, so that a sweep does not depend on how that is split.
 */
import { Bool, choose, type Int, select, uint } from '../../compute/language/index.js';
import { DIRECTIONS, type Direction, type Geometry, type Site, TIME } from '../geometry.js';

export interface Colouring {
  colours: number;
  /** For each colour. */
  items: number;
  /** An item may have no link to update. */
  siteOf(item: Int, colour: Int, mu: Int): { x: Site; isOfColour: Bool };
}

/** On a shorter periodic extent a rectangle holds one link twice, so that the action is not linear in it. */
export const SHORTEST_FOR_RECTANGLES = 4;

const LABELS = 4;

function byParity(geometry: Geometry): Colouring {
  return {
    colours: 2,
    items: geometry.halfVolume,
    siteOf: (item, colour) => ({ x: geometry.site(colour, item), isOfColour: Bool.of(true) }),
  };
}

/** Labels come in runs 0 1 2 3. A periodic extent that is no multiple of 4 ends with two runs 0 1 2. */
function fullRuns({ global, boundary }: Geometry, direction: Direction): number {
  const runs = Math.ceil(global[direction] / LABELS);
  const wraps = direction !== TIME || boundary === 'periodic';
  return wraps && global[direction] % LABELS !== 0 ? runs - 2 : runs;
}

function label(geometry: Geometry, x: Site, direction: Direction): Int {
  const [here, shortFrom] = [x.coordinate(direction), LABELS * fullRuns(geometry, direction)];
  if (shortFrom >= geometry.global[direction]) return here.rem(LABELS);
  return select(here.ge(shortFrom), here.sub(shortFrom).rem(LABELS - 1), here.rem(LABELS));
}

/** The runs along x that may overlap a domain, and the first of them. */
function runsInDomain(geometry: Geometry): { runs: number; firstRun: () => Int } {
  const [rowLength] = geometry.local;
  const full = fullRuns(geometry, 0);
  const isAligned = geometry.domains[0] === 1 || rowLength % LABELS === 0;
  return {
    runs: Math.ceil(rowLength / LABELS) + (isAligned ? 0 : 1),
    firstRun() {
      const inFullRuns = geometry.start(0).min(LABELS * full);
      const inShortRuns = geometry.start(0).sub(inFullRuns);
      return inFullRuns.div(LABELS).add(inShortRuns.div(LABELS - 1));
    },
  };
}

/** An item is one run along x, which holds at most one site with the right sum of labels. */
function byLabels(geometry: Geometry): Colouring {
  const [rowLength] = geometry.local;
  const { runs, firstRun } = runsInDomain(geometry);
  const full = fullRuns(geometry, 0);
  return {
    colours: 2 * LABELS,
    items: (geometry.volume / rowLength) * runs,
    siteOf(item, colour, mu) {
      const [row, run] = [item.div(runs).mul(rowLength), item.rem(runs).add(firstRun())];
      const rowStart = geometry.siteInOrder(row);
      const missing = ([1, 2, 3] as const)
        .reduce((rest, direction) => rest.sub(label(geometry, rowStart, direction)), colour)
        .rem(LABELS);
      const runStart = run.mul(LABELS - 1).add(run.min(full));
      // Before the domain's start it wraps, and is as far outside as beyond its end.
      const inRow = runStart.add(missing).sub(geometry.start(0));
      const isInDomain = geometry.domains[0] === 1 ? Bool.of(true) : inRow.lt(rowLength);
      const x = geometry.siteInOrder(row.add(select(isInDomain, inRow, uint(0))));
      const isInRun = missing.lt(LABELS - 1).or(run.lt(uint(full)));
      const along = choose(
        mu,
        DIRECTIONS.map((direction) => x.coordinate(direction)),
      );
      return { x, isOfColour: isInRun.and(isInDomain).and(along.rem(2).eq(colour.div(LABELS))) };
    },
  };
}

export function colouringOf(geometry: Geometry, withRectangles: boolean): Colouring {
  return withRectangles ? byLabels(geometry) : byParity(geometry);
}
