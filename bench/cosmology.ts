/** The whole job of examples/cosmic-web-256.yaml, with its spectrum, halos, picture, snapshot and checkpoints. */
import { readFile } from 'node:fs/promises';
import { Readable } from 'node:stream';
import { finished } from 'node:stream/promises';
import { parse } from 'yaml';
import { type Job, parseJob } from '../src/kinds/job.js';
import { runJob } from '../src/kinds/run.js';
import type { Sink } from '../src/kinds/sink.js';
import {
  type Bench,
  besideCopy,
  describeShares,
  type Figure,
  fitsOn,
  sizeClassOf,
  totalOf,
} from './benchmark.js';

const EXAMPLE = new URL('../../examples/cosmic-web-256.yaml', import.meta.url);

/** Particles along a side, of which the first that fits is taken. Their spacing stays that of the example. */
const SIDES = { gpu: [256, 128, 64], cpu: [32] };

async function exampleWith(perSide: number): Promise<Job> {
  const job = parse(await readFile(EXAMPLE, 'utf8')) as {
    spec: { box: number; particles: { cosmological: { perSide: number } } };
  };
  const { cosmological } = job.spec.particles;
  job.spec.box *= perSide / cosmological.perSide;
  cosmological.perSide = perSide;
  return parseJob(job);
}

const drain = (content: AsyncIterable<Uint8Array> | Iterable<Uint8Array>) =>
  finished(Readable.from(content).resume());

/** Files are made and not stored, so that no disk is timed. */
const SINK: Sink = {
  started: () => Promise.resolve(),
  stepped: () => Promise.resolve(),
  file: (_, { content }) => drain(content),
  checkpoint: ({ content }) => drain(content),
  log: () => undefined,
};

export async function cosmology(bench: Bench): Promise<Figure[]> {
  const { device } = bench;
  for (const side of SIDES[sizeClassOf(device)]) {
    const job = await exampleWith(side);
    if (!(await fitsOn(device, job))) continue;

    const began = performance.now();
    const { timings } = await runJob({ job, device, inputs: new Map(), sink: SINK });
    const phases = timings.filter(({ phase }) => phase !== 'compile');
    const compiling = totalOf(timings).seconds - totalOf(phases).seconds;
    const whole = { ...totalOf(phases), seconds: (performance.now() - began) / 1000 - compiling };
    const name = `cosmological run, ${side}³ particles`;
    return [{ ...besideCopy(name, whole, bench), note: describeShares(phases) }];
  }
  return [];
}
