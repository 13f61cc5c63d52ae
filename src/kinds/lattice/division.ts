/** How a lattice job is divided among its ranks: into groups for the flavours, and each group into domains. */
import Type from 'typebox';
import type { Communicator } from '../../compute/ranks/communicator.js';
import type { Problem } from '../../io/input-error.js';
import { domainCounts, partsOf } from '../../lattice/domains.js';
import { describeExtents, DIRECTIONS, type Extents, volumeOf } from '../../lattice/extents.js';
import { type Boundary, Geometry } from '../../lattice/geometry.js';
import type { Theory } from '../../lattice/theory.js';
import type { SimulationContext } from '../kind.js';
import { type MeasurementSpec, typeOf } from './measurements/specs.js';

/** A refusal names the counts that work, up to so many on each side of the one asked. */
const COUNTS_SHOWN = 8;

/** A link's number on the whole lattice keys its random numbers, and has 32 bits. One device's arrays end long before. */
const MOST_SITES = 2 ** 30;

export const domainsSchema = Type.Optional(
  Type.Unsafe<Extents>(
    Type.Array(Type.Integer({ minimum: 1, maximum: 512 }), {
      minItems: 4,
      maxItems: 4,
      description:
        'How many domains the ranks make along x, y, z and t. When absent, or on another number of ranks, the split of least surface.',
    }),
  ),
);

interface Stated {
  lattice: Extents;
  boundary: Boundary;
}

function listed(counts: readonly (number | string)[]): string {
  return counts.length > 1 ? `${counts.slice(0, -1).join(', ')} or ${counts.at(-1)}` : counts.join();
}

export function checkDomains(stated: Stated, domains: Extents | undefined): Problem[] {
  const slices = Geometry.slicesOf(stated);
  return DIRECTIONS.filter((d) => domains && !partsOf(slices[d]).includes(domains[d])).map((d) => ({
    field: `spec.domains.${d}`,
    message: `must be ${listed(partsOf(slices[d]))}, as each domain takes an even share of the ${slices[d]} slices`,
  }));
}

/** `groupsOn` gives the number of groups that so many ranks form. */
export function checkDivision(
  stated: Stated,
  ranks: number,
  groupsOn: (ranks: number) => number = () => 1,
): Problem[] {
  const slices = Geometry.slicesOf(stated);
  if (ranks > 1 && volumeOf(slices) > MOST_SITES) {
    const message = `a ${describeExtents(stated.lattice)} lattice has over 2³⁰ sites, the most that any number of ranks can take`;
    return [{ field: 'ranks', message }];
  }

  const counts = domainCounts(slices);
  const works = (count: number) => counts.includes(count / groupsOn(count));
  if (works(ranks)) return [];

  const mostGroups = groupsOn(Infinity);
  const fewerThanGroups = Array.from({ length: mostGroups - 1 }, (_, k) => k + 1);
  const working = [...fewerThanGroups, ...counts.map((count) => count * mostGroups)].filter(works);
  const below = working.filter((count) => count < ranks).slice(-COUNTS_SHOWN);
  const above = working.filter((count) => count > ranks).slice(0, COUNTS_SHOWN);
  const nearest = below.length + above.length < working.length ? 'nearest ' : '';
  const groups = mostGroups > 1 ? ` in ${mostGroups} flavour groups` : '';
  const message =
    `a ${describeExtents(stated.lattice)} lattice does not divide among ${ranks} ranks${groups}, as domains must be equal ` +
    `and have even extents. The ${nearest}counts that work: ${listed([...below, ...above])}`;
  return [{ field: 'ranks', message }];
}

/** This rank's `group`, and the ranks `across` the groups that hold the same domain, if there are several. */
export function groupsOf(all: Communicator, groups: number): { group: Communicator; across?: Communicator } {
  if (groups === 1) return { group: all };
  const domains = all.size / groups;
  return {
    group: all.split((rank) => Math.floor(rank / domains)),
    across: all.split((rank) => rank % domains),
  };
}

/** This rank's domain among the device's present ranks, with a rim for `reach` and for all the measurements. */
export function domainOf(
  { domains, measure }: { domains?: Extents; measure: readonly MeasurementSpec[] },
  theory: Theory,
  { device: { ranks }, log }: Pick<SimulationContext, 'device' | 'log'>,
  reach = 1,
): Geometry {
  const rim = Math.max(reach, ...measure.map((one) => typeOf(one).reach?.(one, theory) ?? 1));
  const geometry = Geometry.of({ ...theory, domains }, ranks, rim);
  if (domains && volumeOf(domains) !== ranks.size)
    log(
      'warning',
      `spec.domains is left aside: it makes ${volumeOf(domains)} domains, and this run has ${ranks.size}`,
    );
  if (ranks.size > 1)
    log(
      'info',
      `the lattice is split into ${describeExtents(geometry.domains)} domains of ${describeExtents(geometry.local)} sites`,
    );
  return geometry;
}
