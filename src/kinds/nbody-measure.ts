/** The measurements and the picture of a set of particles, with the files that they give. */
import { Readable } from 'node:stream';
import { type MemoryNeed, together } from '../compute/description.js';
import type { Device } from '../compute/device.js';
import { fourierSizeFrom } from '../compute/fft.js';
import { InputError, type Problem } from '../io/input-error.js';
import { findHalos, type Halo, haloBytes } from '../nbody/analysis/halos.js';
import { densityPicture, pictureBytes } from '../nbody/analysis/picture.js';
import { powerSpectrum, powerSpectrumBytes } from '../nbody/analysis/power.js';
import { countIn, type ParticleRange } from '../nbody/analysis/ranges.js';
import { findHalosOnRanks } from '../nbody/domains/halos-on-ranks.js';
import { idsOf } from '../nbody/download.js';
import { totalOf } from '../nbody/formats/batch.js';
import { capacityFor, particleMemory } from '../nbody/particles.js';
import { firstOfEachType, type Population } from '../nbody/transfer.js';
import type { JsonObject, OutputFile } from './kind.js';
import type { Measurement, PictureSpec } from './nbody-schema.js';

/** What is measured, and of which particles. */
export interface Survey {
  measure: readonly Measurement[];
  picture: PictureSpec;
  /** For the picture, and for measurements that name none. */
  types?: readonly number[] | undefined;
  box: number | undefined;
  counts: readonly number[];
}

function rangesOf({ counts, types: usual }: Survey, types = usual): ParticleRange[] {
  const firsts = firstOfEachType(counts);
  return counts.flatMap((count, type) =>
    count > 0 && (types?.includes(type) ?? true) ? { first: firsts[type] ?? 0, count } : [],
  );
}

function gridFor(count: number, grid: number | undefined): number {
  return grid ?? fourierSizeFrom(Math.min(512, Math.max(16, Math.round(2 * Math.cbrt(count)))));
}

export function checkSurvey(survey: Survey): Problem[] {
  const present = survey.counts.flatMap((count, type) => (count > 0 ? type : [])).join(', ');
  const checkTypes = (field: string, types: readonly number[] | undefined): Problem[] =>
    types && rangesOf(survey, types).length === 0
      ? [{ field, message: `there are no such particles: the types present are ${present}` }]
      : [];

  const problems = survey.measure.flatMap((measurement, index): Problem[] => {
    const field = `spec.measure.${index}`;
    const needsBox = survey.box === undefined && !('linkingDistance' in measurement);
    const remedy = measurement.type === 'halos' ? ', or a linkingDistance for an isolated system' : '';
    return [
      ...checkTypes(`${field}.types`, measurement.types),
      ...(needsBox
        ? [{ field, message: `${measurement.type} needs a periodic box: give spec.box${remedy}` }]
        : []),
    ];
  });
  return [...checkTypes('spec.types', survey.types), ...problems];
}

/** Once the particles are read, and before any step. */
export function checkMasses(survey: Survey, { masses }: Population): void {
  survey.measure.forEach(({ type, types = survey.types }, index) => {
    if (type !== 'power' || masses.some((mass, kind) => mass > 0 && (types?.includes(kind) ?? true))) return;
    throw new InputError([
      { field: `spec.measure.${index}`, message: 'its particles have no mass, and so no power spectrum' },
    ]);
  });
}

/** One of several ranks copies a slab of the particles, which is taken to be no fuller than a domain. */
function haloNeeds(count: number, ranks: number): MemoryNeed {
  return ranks === 1
    ? haloBytes(count)
    : together(particleMemory(count, ranks), haloBytes(capacityFor(count, ranks)));
}

/** Each measurement frees what it took before the next begins. */
export function surveyNeeds(survey: Survey, ranks: number): MemoryNeed[] {
  const needs = survey.measure.map((measurement) => {
    const count = countIn(rangesOf(survey, measurement.types));
    return measurement.type === 'power'
      ? powerSpectrumBytes(gridFor(count, measurement.grid), totalOf(survey.counts), ranks)
      : haloNeeds(count, ranks);
  });
  return [...needs, pictureBytes(survey.picture.pixels)];
}

const ROWS_AT_ONCE = 4096;

function* csvLines<Row>(titles: readonly string[], rows: readonly Row[], cells: (row: Row) => unknown[]) {
  yield Buffer.from(`${titles.join()}\n`);
  for (let first = 0; first < rows.length; first += ROWS_AT_ONCE) {
    const lines = rows.slice(first, first + ROWS_AT_ONCE).map((row) => `${cells(row).join()}\n`);
    yield Buffer.from(lines.join(''));
  }
}

/** Velocities are peculiar ones. */
function catalogue(halos: readonly Halo[], memberIds: BigUint64Array, scaleFactor: number) {
  const titles = [
    'members',
    'mass',
    'x',
    'y',
    'z',
    'vx',
    'vy',
    'vz',
    'velocityDispersion',
    'rmsRadius',
    'memberId',
  ];
  return csvLines(titles, [...halos.entries()], ([place, halo]) => [
    halo.members,
    halo.mass,
    ...halo.centre,
    ...[...halo.velocity, halo.velocityDispersion].map((speed) => speed / scaleFactor),
    halo.rmsRadius,
    memberIds[place],
  ]);
}

export interface Subject {
  device: Device;
  population: Population;
  /** 1 where space does not expand. */
  scaleFactor: number;
}

async function makeMeasurement(survey: Survey, measurement: Measurement, subject: Subject) {
  const { device, population, scaleFactor } = subject;
  const ranges = rangesOf(survey, measurement.types);
  const { box } = survey;
  if (measurement.type === 'power') {
    const grid = gridFor(countIn(ranges), measurement.grid);
    const spectrum = await powerSpectrum(device, population.particles, { box: box ?? NaN, grid, ranges });
    const { k, power, modes } = spectrum;
    const table = csvLines(['k', 'power', 'modes'], [...k.keys()], (shell) => [
      k[shell],
      power[shell],
      modes[shell],
    ]);
    return { values: { grid, ...spectrum }, table };
  }

  const { minMembers, linkingLength } = measurement;
  const linkingDistance =
    measurement.linkingDistance ?? (linkingLength * (box ?? NaN)) / Math.cbrt(countIn(ranges));
  const [{ particles }, options] = [population, { box, linkingDistance, minMembers, ranges }];
  const halos = await (particles.share
    ? findHalosOnRanks(device, particles, particles.share, options)
    : findHalos(device, particles, options));
  const memberIds = idsOf(
    device,
    population,
    halos.map(({ firstMember }) => firstMember),
  );
  const values = { linkingDistance, count: halos.length, sizes: halos.map(({ members }) => members) };
  return { values, table: catalogue(halos, memberIds, scaleFactor) };
}

/** `suffix` goes at the end of each file's name, before its extension. */
export async function takeSurvey(
  survey: Survey,
  subject: Subject,
  suffix: string,
): Promise<{ measurements: JsonObject[]; files: OutputFile[] }> {
  const { device, population } = subject;
  const measurements: JsonObject[] = [];
  const files: OutputFile[] = [];
  for (const measurement of survey.measure) {
    const { type } = measurement;
    const { values, table } = await device.phase(type, () => makeMeasurement(survey, measurement, subject));
    const earlier = measurements.filter((other) => other.type === type).length;
    const name = `${type}${earlier > 0 ? earlier + 1 : ''}${suffix}.csv`;
    measurements.push({ type, ...values, file: name });
    files.push({ name, role: 'output', content: Readable.from(table) });
  }

  const view = { ...survey.picture, box: survey.box, ranges: rangesOf(survey) };
  const picture = await device.phase('picture', () => densityPicture(device, population.particles, view));
  files.push({ name: `density${suffix}.png`, role: 'output', content: Readable.from([picture]) });
  return { measurements, files };
}
