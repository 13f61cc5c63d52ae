/** Inputs past each limit of docs/limits.md, and long runs of one character, on which a pattern can take for ever. */
import { gzipSync } from 'node:zlib';
import { decodeText } from '../../cli/job-file/decode.js';
import { parseJobText } from '../../cli/job-file/parse.js';
import { patchOf } from '../../cli/job-file/values.js';
import { gmshSize } from '../../src/fem/formats/gmsh.js';
import { parseJob } from '../../src/kinds/job.js';
import { readHeader } from '../../src/linalg/formats/header.js';
import { openSnapshot } from '../../src/nbody/formats/open-snapshot.js';
import { readPowerTable } from '../../src/nbody/formats/power-table.js';
import { parseCampaign } from '../../src/platform/campaigns/parse.js';
import { parseQuantity } from '../../src/stats/quantity.js';
import { gadgetFile, sampleParticles, sourceOf, sparseSource } from '../support/particle-files.js';

/** What is read, and a part of the refusal; or null for an input within the limits. */
export type Oversized = [name: string, read: () => unknown, refusal: string | null];

const MIB = 2 ** 20;
const times = (count: number, text: (index: number) => string) =>
  Array.from({ length: count }, (_, index) => text(index)).join('');

const jobFile = (text: string, name = 'job') => parseJobText(decodeText(Buffer.from(text)), name);
const matrix = (content: string | Buffer) => readHeader(sourceOf(content));
const mesh = (text: string, version = '2.2') =>
  gmshSize(sourceOf(`$MeshFormat\n${version} 0 8\n$EndMeshFormat\n${text}`));
const particles = (content: string | Buffer) => openSnapshot([sourceOf(content)]);
const spectrum = (content: string | Buffer) => readPowerTable(sourceOf(content));

const doubling = (use: (alias: string) => string) =>
  `a0: &a0 {x: 1}\n${times(40, (level) => `a${level + 1}: &a${level + 1} ${use(`*a${level}`)}\n`)}`;

const hmc = (spec: object) => ({
  kind: 'lattice.hmc',
  spec: { lattice: [4, 4, 4, 4], gauge: { beta: 6 }, trajectories: 1, ...spec },
});
const flow = (spec: object) => ({
  kind: 'cfd.flow',
  spec: { mesh: { box: { min: [0, 0], max: [1, 1], cells: [2, 2] } }, fluid: { viscosity: 1 }, ...spec },
});

function hugeMesh(start: string) {
  const text = Buffer.from(`$MeshFormat\n2.2 0 8\n$EndMeshFormat\n${start}`);
  return gmshSize(sparseSource(2 ** 36, new Map([[0, text]])), 1);
}

const ROWS = '0.01 1\n0.1 2\n';
const SMALL_BLOCK = Buffer.from(Uint32Array.of(4, 0, 4).buffer);

/** Each takes milliseconds. */
export const QUICK: Oversized[] = [
  ['deep JSON', () => jobFile(`{"a":${'['.repeat(MIB)}`), 'line 1, column 69: it is nested too deeply'],
  ['deep YAML', () => jobFile(`a: ${'['.repeat(MIB)}`), 'nested too deeply'],
  ['deep lists of YAML', () => jobFile('- '.repeat(MIB)), 'nested too deeply'],
  [
    'aliases that double',
    () => jobFile(doubling((alias) => `[${alias}, ${alias}]`)),
    'its aliases stand for over',
  ],
  [
    'merges that double',
    () => jobFile(doubling((alias) => `{<<: [${alias}, ${alias}]}`)),
    'its aliases stand for over',
  ],
  ['aliases that deepen', () => jobFile(doubling((alias) => `[[${alias}]]`)), 'nested too deeply'],
  ['one alias at every point', () => jobFile(`a: &a {b: 1}\npoints:\n${'- *a\n'.repeat(500)}`), null],
  ['an alias of itself in --set', () => patchOf({}, [['a', '&a [*a]']]), 'is no value'],
  ['a long path in --set', () => patchOf({}, [['a.'.repeat(50_000), '1']]), 'nested too deeply'],
  ['comments that never close', () => jobFile(`{"a": ${'/* '.repeat(200_000)}`), 'line 1, column 7'],
  ['a string that never closes', () => jobFile(`{"a": "${'\\"'.repeat(200_000)}`), 'no closing quote'],
  ['blank lines before JSON', () => jobFile(`${'\r'.repeat(300_000)}{"a": 1}`), null],
  [
    'comparisons that double inside a mean',
    () => parseQuantity(`mean(${'(0<'.repeat(40)}x${'<1)'.repeat(40)})`, ['x']),
    'too many operations',
  ],
  [
    'a line with no end',
    () => matrix(`%${' '.repeat(MIB)}\n1 1 1\n1 1 1\n`),
    'a line of over 1048576 characters',
  ],
  [
    'blanks in a banner',
    () => matrix(`%%MatrixMarket${' '.repeat(500_000)}a\u2028b\n`),
    'the banner has "a"',
  ],
  ['rows with no entries', () => matrix('200000000 200000000 1\n1 1 1\n'), 'nearly all empty rows'],
  [
    'entries that are not there',
    () => matrix(gzipSync('9 9 900000000\n1 1 1\n')),
    'cannot hold 900000000 entries',
  ],
  [
    'nodes that are not there',
    () => hugeMesh(`$Nodes\n${2 ** 40}\n${'1 0 0 0\n'.repeat(50_000)}`),
    'cannot hold',
  ],
  [
    'entities that are not there',
    () => mesh('$Entities\n0 0 0 4000000000\n', '4.1'),
    'more than 1000000 entities',
  ],
  ['groups on one entity', () => mesh('$Entities\n1 0 0 0\n1 0 0 0 9999\n', '4.1'), 'more than 200 groups'],
  [
    'a group’s long name',
    () => mesh(`$PhysicalNames\n1\n1 1 "${'a'.repeat(2000)}"\n`),
    'over 1000 characters',
  ],
  [
    'blocks of GADGET',
    () => particles(Buffer.concat([gadgetFile(sampleParticles([0, 1])), ...Array(2000).fill(SMALL_BLOCK)])),
    'more than 1000 records',
  ],
  [
    'a long row of particles',
    () => particles(`x y\n${'1 '.repeat(20_000)}\n`),
    'line 2: it has more than 32768',
  ],
  ['blanks in a spectrum', () => spectrum(`0.001${' '.repeat(500_000)}1\n${ROWS}`), null],
  [
    'the header of a spectrum',
    () => spectrum(`${'# k\n'.repeat(20_000)}${ROWS}`),
    'no row of numbers in the first',
  ],
];

const TRIANGLE = '$Nodes\n3\n1 0 0 0\n2 1 0 0\n3 0 1 0\n$EndNodes\n';
const CUBE = `$Nodes\n8\n${times(8, (n) => `${n + 1} ${[0, 1, 1, 0][n % 4]} ${(n >> 1) % 2} ${n >> 2}\n`)}$EndNodes\n`;
const elements = (count: number, element: (index: number) => string) =>
  `$Elements\n${count}\n${times(count, element)}$EndElements\n`;
const MANY_OBSERVABLES = Array.from({ length: 100_000 }, (_, n) => `energy${n % 200}.${Math.floor(n / 200)}`);
const FORMULA = `x${'+x'.repeat(999)}`;

/** The largest that a request or an upload can bring, which take seconds to make or to read. */
export const SLOW: Oversized[] = [
  ['4 MiB of YAML', () => jobFile(`a: [${'1,'.repeat(2 * MIB - 9)}]`), 'too long for a job file'],
  ['4 MiB of faults in YAML', () => jobFile('a: b: c\n'.repeat(MIB / 2)), 'job, line'],
  ['4 MiB of faults in JSON', () => jobFile(`{"a": [${'x '.repeat(2 * MIB - 9)}`), 'line 1, column 8'],
  ['a list of wrong quarks', () => parseJob(hmc({ quarks: Array(340_000).fill({}) })), 'spec.quarks'],
  [
    'a list of measurements',
    () => parseJob(hmc({ measure: Array(60_000).fill({ type: 'flow' }) })),
    'spec.measure',
  ],
  ['a list of wrong numbers', () => parseJob(flow({ probes: [Array(340_000).fill([])] })), 'spec.probes.0'],
  [
    'unknown keys',
    () => parseJob(hmc(Object.fromEntries(Array.from({ length: 90_000 }, (_, n) => [`k${n}`, 0])))),
    'not a known key',
  ],
  [
    'a wrong file',
    () => parseJob({ kind: 'nbody.evolve', spec: { particles: { file: Array(500_000).fill(0) } } }),
    'spec.particles',
  ],
  ['500 long formulas', () => parseJob(flow({ boundaries: Array(500).fill({ where: FORMULA }) })), null],
  [
    '10,000 points',
    () =>
      parseCampaign({
        job: hmc({}),
        sweep: { trajectories: Array.from({ length: 10_000 }, (_, n) => n + 1) },
      }),
    null,
  ],
  [
    'long formulas at many points',
    () =>
      parseCampaign({
        job: flow({ boundaries: Array(50).fill({ where: FORMULA }) }),
        sweep: { saveEvery: Array.from({ length: 50 }, (_, n) => n + 1) },
      }),
    null,
  ],
  [
    'comments before a matrix',
    () => matrix(gzipSync('%\n'.repeat(9 * MIB))),
    'there is no entry in the first',
  ],
  [
    'a gzipped void',
    () => particles(gzipSync(`x y\n1 2\n${`${' '.repeat(999)}\n`.repeat(70_000)}`)),
    'unpack it first',
  ],
  [
    'a named formula, used often among many observables',
    () => parseQuantity(`t0${'+t0'.repeat(600)}`, MANY_OBSERVABLES, { t0: 'flowT0(energy0, 0.02)' }),
    null,
  ],
  ['an unknown name among many observables', () => parseQuantity('zz', MANY_OBSERVABLES), ', …'],
  ['short rows of particles', () => particles('1 2\n'.repeat(MIB / 2)), null],
  ['comments before particles', () => particles(`${`# ${'x y '.repeat(8000)}\n`.repeat(32)}1 2\n`), null],
  [
    'a long spectrum',
    () => spectrum(times(1_700_000, (row) => `${row + 1e6} 1\n`)),
    'may have 16777216 characters',
  ],
  ['brackets above a spectrum', () => spectrum(`${`# ${'( [ '.repeat(250)}\n`.repeat(60)}${ROWS}`), null],
  [
    'names of groups',
    () => mesh(`$PhysicalNames\n200000\n${'1 1 a\n'.repeat(200_000)}`),
    'more than 100000 named',
  ],
  [
    'a group for each element',
    () => mesh(TRIANGLE + elements(200_000, (n) => `1 2 1 ${n} 1 2 3\n`)),
    'more than 100000 combinations',
  ],
  ['32,000 hexahedra', () => mesh(CUBE + elements(32_000, () => '1 5 0 1 2 3 4 5 6 7 8\n')), null],
  ['700,000 hexahedra', () => mesh(CUBE + elements(700_000, () => '1 5 0 1 2 3 4 5 6 7 8\n')), null],
  ['sections that are unknown', () => mesh('$A $EndA\n'.repeat(200_000)), 'no surface or volume elements'],
];
