/** Run by every rank: the forces on each set of particles, and how the ranks shared the work. */
import { downloader } from '../../../dist/src/nbody/download.js';
import { Gravity } from '../../../dist/src/nbody/gravity/gravity.js';
import { newtonianInterval } from '../../../dist/src/nbody/motion/interval.js';
import { Leapfrog } from '../../../dist/src/nbody/motion/leapfrog.js';
import { capacityOf, homeOf } from '../../../dist/src/nbody/particles.js';
import { upload } from '../../../dist/src/nbody/transfer.js';

async function systemOf(
  device,
  { batch, method = 'tree', precision = 'single', theta = 0.5, length = 0, box, grid = 16 },
) {
  const total = batch.masses.length;
  const snapshot = { header: { counts: [0, total], hasSoftenings: false }, batches: () => [batch] };
  const population = await upload(device, snapshot, { box, velocityFactor: 1 });
  const { particles, totalMass } = population;
  const { first, count } = homeOf(total, device.ranks);
  const own = batch.softenings?.subarray(first, first + count);
  const softening = {
    kernel: 'spline',
    length,
    lengths: own && device.array('f64', capacityOf(particles)).write(own),
  };
  const periodic = box && { box, grid, totalMass: totalMass / particles.massUnit };
  const gravity = new Gravity(device, particles, {
    G: 1,
    method,
    precision,
    theta,
    softening,
    periodic,
  });
  return { population, particles, gravity };
}

function collect(device, population, parts, quantity) {
  const download = downloader(device, population, parts);
  return device.ranks.lead(async () => {
    const values = [];
    for await (const piece of download(quantity, 1)) for (const value of piece) values.push(value);
    return values;
  });
}

async function forcesOf(device, options) {
  const { ranks } = device;
  const before = device.heldBytes;
  const { population, particles, gravity } = await systemOf(device, options);
  const bytes = device.heldBytes - before;
  const shares = [];
  // The second evaluation is balanced by the first.
  while (shares.length < 2) {
    const { particles: pairs, cells } = await gravity.updateShortRange();
    const work = gravity.domains ? await gravity.domains.work.read(0, particles.count) : [];
    const byRank = (value) => [...ranks.gatherAll(Float64Array.of(value))];
    shares.push({
      counts: byRank(particles.count),
      work: byRank(work.reduce((sum, each) => sum + each, 0)),
      interactions: ranks.sum([pairs + cells])[0],
    });
  }
  await gravity.updateLongRange();
  const parts = [gravity.shortRange, gravity.longRange].filter(Boolean);
  const accelerations = await collect(device, population, parts, 'accelerations');
  const potentials = await collect(device, population, parts, 'potentials');
  return {
    bytes,
    shares,
    forces: potentials.map((potential, item) => [...accelerations.slice(3 * item, 3 * item + 3), potential]),
    longRange: await collect(device, population, parts.slice(1), 'accelerations'),
  };
}

/** The bodies after two block steps, of which the second first fails once at its end if it `stumbles`. */
async function bodiesAfterSteps(device, options) {
  const { population, particles, gravity } = await systemOf(device, options);
  const leapfrog = new Leapfrog(device, particles, gravity, { accuracy: 0.02, levels: 2 });
  const step = (conclude) => leapfrog.step(newtonianInterval(0.2), conclude);
  await step(async () => undefined);
  if (options.stumbles) await step(() => Promise.reject(new Error('stumbled'))).catch(() => undefined);
  await step(async () => undefined);
  return collect(device, population, [], 'bodies');
}

export default async function runAll(device, cases) {
  const outcomes = {};
  for (const [name, options] of Object.entries(cases)) {
    outcomes[name] = await device.scope(() =>
      ('stumbles' in options ? bodiesAfterSteps : forcesOf)(device, options),
    );
  }
  return outcomes;
}
