/** The particles in a checkpoint: all bodies and then all velocities, as doubles, in their order on any number of ranks. */
import type { ByteSource } from '../io/byte-source.js';
import { homeDelivery } from '../nbody/domains/global-order.js';
import { batchRanges } from '../nbody/formats/batch.js';
import { totalIn } from '../nbody/particles.js';
import type { System } from './nbody-system.js';
import { checkFieldBytes, readDoubles, restoreArrays, savedArrays } from './saved-arrays.js';

export async function* savedParticles({ population, download }: System): AsyncGenerator<Uint8Array> {
  const { bodies, velocities, share } = population.particles;
  if (!share) {
    yield* savedArrays([bodies, velocities]);
    return;
  }
  for (const quantity of ['bodies', 'velocities'] as const) {
    for await (const piece of download(quantity, 1)) yield new Uint8Array(piece.buffer);
  }
}

/** Before any particle has migrated. */
export async function restoreParticles({ device, population }: System, source: ByteSource): Promise<void> {
  const { particles } = population;
  const { bodies, velocities } = particles;
  if (!particles.share) return restoreArrays([bodies, velocities], source);

  const total = totalIn(particles);
  checkFieldBytes(source, 7 * 8 * total);
  const deliver = homeDelivery(device, total, [4, 3], (place, [someBodies = [], someVelocities = []]) => {
    bodies.write(someBodies, 4 * place);
    velocities.write(someVelocities, 3 * place);
  });
  await device.ranks.lead(async () => {
    for (const range of batchRanges(total)) {
      const { first, count } = range;
      await deliver(range, [
        await readDoubles(source, 4 * first, 4 * count),
        await readDoubles(source, 4 * total + 3 * first, 3 * count),
      ]);
    }
  });
}
