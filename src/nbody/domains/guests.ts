/** Other ranks' particles, put behind a rank's own so that a direct sum can take them as targets, and not as sources. */
import type { DeviceArray } from '../../compute/device-array.js';
import type { Device } from '../../compute/device.js';
import type { Wanted } from '../gravity/direct.js';
import { countUp, type Particles } from '../particles.js';

export class Guests {
  private readonly list: DeviceArray<'u32'>;

  constructor(
    private readonly device: Device,
    private readonly particles: Particles,
    private readonly softenings: DeviceArray<'f64'> | undefined,
    most: number,
  ) {
    this.list = device.array('u32', most);
  }

  /** They stay until the particles next migrate. */
  receive(bodies: ArrayLike<number>, softenings: ArrayLike<number> | undefined): Wanted {
    const { list } = this;
    const [first, size] = [this.particles.count, bodies.length / 4];
    this.particles.bodies.write(bodies, 4 * first);
    if (softenings) this.softenings?.write(softenings, first);
    this.device.launch(countUp, size, { numbers: list, first });
    return { list, size, packed: true };
  }
}
