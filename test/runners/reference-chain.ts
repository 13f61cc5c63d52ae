/** One chain, run undisturbed and with no database, for the service's runs to be compared with. */
import { createHash } from 'node:crypto';
import { buffer } from 'node:stream/consumers';
import pg from 'pg';
import { expect, onTestFinished } from 'vitest';
import type { ErgodicClient } from '../../src/client/client.js';
import { openDevice } from '../../src/compute/open.js';
import { parseJob } from '../../src/kinds/job.js';
import { runJob, type Sink } from '../../src/kinds/run.js';
import { quenchedJob } from '../support/command.js';

/** The chain is checkpointed at steps 20, 40 and 60, and saves at steps 15, 25, 35, 45 and 55. */
const THERMALIZATION = 5;
const TRAJECTORIES = 55;

export function chainJob(trajectories = TRAJECTORIES) {
  const spec = { thermalization: THERMALIZATION, trajectories, saveEvery: 10 };
  return quenchedJob(spec, { checkpointEvery: 20 });
}

const sha256 = async (content) =>
  createHash('sha256')
    .update(await buffer(content))
    .digest('hex');

async function runUndisturbed() {
  const observables = {};
  const files = [];
  const sink: Sink = {
    started: async () => {},
    checkpoint: async () => {},
    log: () => {},
    async stepped(step, values) {
      for (const [name, value] of Object.entries(values)) {
        observables[name] ??= { steps: [], values: [] };
        observables[name].steps.push(step);
        observables[name].values.push(value);
      }
    },
    async file(step, { name, content }) {
      files.push({ name, step, sha256: await sha256(content) });
    },
  };
  const device = await openDevice('cpu');
  const run = { job: parseJob(chainJob()), device, inputs: new Map(), sink };
  const { result } = await runJob(run).finally(() => device.close());
  return { observables, files, result };
}

let undisturbed: ReturnType<typeof runUndisturbed> | undefined;

/** Running it first also compiles the kernels that the runners will need. */
export function referenceChain() {
  return (undisturbed ??= runUndisturbed());
}

/**
 * Makes a runner wait where it stores the configuration of `step`, however fast it is: an open transaction is
 * storing the same file. Returns what lets it go on.
 */
export async function holdChainAt(databaseUrl: string, step: number) {
  const { files } = await referenceChain();
  const connection = new pg.Client(databaseUrl);
  // A test may cut it, which also lets the runner go on.
  connection.on('error', () => undefined);
  await connection.connect();
  onTestFinished(() => connection.end());
  await connection.query('BEGIN');
  await connection.query(
    `WITH blob AS (INSERT INTO blobs (store) VALUES ('postgres') RETURNING id)
     INSERT INTO files (id, bytes, blob_id) SELECT $1, 0, id FROM blob`,
    [files.find((file) => file.step === step).sha256],
  );
  return () => connection.query('ROLLBACK');
}

export async function expectReferenceChain(client: ErgodicClient, id: string) {
  const observables = {};
  for (const { name } of await client.observables(id)) {
    const { steps, values } = await client.observable(id, name);
    observables[name] = { steps, values };
  }
  const files = [];
  for (const { name, step, id: fileId } of await client.files(id)) {
    files.push({ name, step, sha256: await sha256(client.download(fileId)) });
  }
  expect(files).toHaveLength(5);
  expect(observables['plaquette'].steps).toHaveLength(THERMALIZATION + TRAJECTORIES);
  expect({ observables, files, result: (await client.job(id)).result }).toEqual(await referenceChain());
}
