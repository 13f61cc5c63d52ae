/** What is submitted. A name, such as `flow-3`, fixes its document, so that a second installation can repeat it. */
import { setTimeout as sleep } from 'node:timers/promises';
import { ServiceError } from '../../dist/src/client/connection.js';
import { until } from './waiting.js';

const FEED_MS = 100;

function chain(spec) {
  const defaults = { lattice: [4, 4, 4, 4], gauge: { beta: 5.7 }, integrator: { steps: 3, length: 0.3 } };
  return { kind: 'lattice.hmc', spec: { ...defaults, thermalization: 5, ...spec } };
}

/** No two have the same files, since the store would keep the first, and so hide a fault in storing the second. */
const DOCUMENTS = {
  // Configurations are saved between checkpoints, so a crash leaves some that must be replaced.
  chain: () => ({ ...chain({ trajectories: 75, saveEvery: 4 }), checkpointEvery: 10 }),
  flow: (round) => ({
    kind: 'cfd.flow',
    checkpointEvery: 5,
    spec: {
      mesh: { box: { min: [0, 0], max: [2, 1], cells: [16, 8] } },
      fluid: { viscosity: 0.05 + round / 1000 },
      boundaries: [
        { group: 'xmin', type: 'velocity', velocity: ['1 + sin(9*t)', 0] },
        { group: 'xmax', type: 'outlet' },
        { name: 'floor', group: 'ymin', type: 'wall' },
      ],
      time: { step: 0.05, end: 2 },
      probes: [[0.4, 0.3]],
      forces: ['floor'],
      saveEvery: 8,
    },
  }),
  stars: () => ({
    kind: 'nbody.evolve',
    checkpointEvery: 6,
    spec: { particles: { plummer: { count: 512 } }, timeStep: 0.01, steps: 40, saveEvery: 8 },
  }),
  follower: (round, ids) => ({
    kind: 'lattice.measure',
    spec: { configuration: { file: `job:${ids.get(`chain-${round}`)}/configuration-*` } },
  }),
  // Its files pass 1 MiB, so they are stored in several chunks, and by a thread.
  large: () => chain({ lattice: [8, 8, 8, 4], thermalization: 0, trajectories: 8, saveEvery: 2 }),
  // The goal is out of reach, so the chains are extended up to the budget, and they run one at a time.
  campaign: (round) => ({
    job: { ...chain({ trajectories: 10, saveEvery: 5 }), checkpointEvery: 5 },
    sweep: { 'gauge.beta': [5 + round / 1000, 6 + round / 1000] },
    concurrency: 1,
    until: { observable: 'plaquette', error: 1e-9, maxTrajectories: 20 },
  }),
  // These are sent at the moment of a fault.
  tiny: () => chain({ thermalization: 0, trajectories: 1 }),
};
const ROUND = ['chain', 'flow', 'stars', 'follower', 'campaign', 'large'];

export class Workload {
  /** Of all that was acknowledged, by name. */
  ids = new Map();
  /** Requests that got no answer, or one of failure, and were sent again with the same key. */
  resent = 0;
  problems = [];
  #fed = 0;
  #hurried = [];

  constructor(site, seed) {
    this.site = site;
    this.seed = seed;
  }

  async submit(name) {
    const [sort, round] = name.split('-');
    const seed = 1e6 * this.seed + 10 * round + Object.keys(DOCUMENTS).indexOf(sort);
    const document = { name, seed, ...DOCUMENTS[sort](Number(round), this.ids) };
    const { client } = this.site;
    const route = sort === 'campaign' ? client.campaigns : client;
    const send = () =>
      route.submit(document, { idempotencyKey: name }).catch(async (error) => {
        // An answer that breaks off is a TypeError of fetch.
        const mayPass =
          error instanceof ServiceError ? (error.status ?? 500) >= 500 : error instanceof TypeError;
        if (!mayPass) throw error;
        this.resent++;
        await sleep(FEED_MS);
      });
    const { id } = await until(`${name} is acknowledged`, send);
    const first = this.ids.get(name) ?? id;
    if (id !== first) this.problems.push(`${name} was acknowledged as ${first}, and then as ${id}`);
    this.ids.set(name, first);
  }

  /** Starts a submission, for a fault to cut through. */
  hurry() {
    const name = `tiny-${this.#hurried.length}`;
    this.#hurried.push(this.submit(name).catch((error) => this.problems.push(`${name}: ${error.message}`)));
  }

  async #submitNext() {
    const index = this.#fed++;
    await this.submit(`${ROUND[index % ROUND.length]}-${Math.floor(index / ROUND.length)}`);
  }

  /** Keeps a job waiting for each slot that falls free, until `signal` aborts. There is at least one of every sort. */
  async feed(signal) {
    while (this.#fed < ROUND.length) await this.#submitNext();
    while (!signal.aborted) {
      const ready = await this.site.query(
        `SELECT FROM jobs WHERE state = 'queued' AND NOT held AND NOT awaiting`,
      );
      await (ready.length === 0 ? this.#submitNext() : sleep(FEED_MS));
    }
    await Promise.all(this.#hurried);
  }

  async drain() {
    const unfinished = `
      SELECT FROM jobs WHERE finished_at IS NULL UNION ALL SELECT FROM campaigns WHERE finished_at IS NULL`;
    await until('every job has ended', async () => (await this.site.query(unfinished)).length === 0);
  }
}
