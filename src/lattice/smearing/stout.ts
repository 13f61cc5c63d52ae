/** Stout smearing of a gauge field in several steps, and the chain rule for the forces of terms that feel it. */
import type { Precision } from '../../compute/program.js';
import { axpby } from '../../linalg/vectors.js';
import type { GaugeField } from '../gauge/field.js';
import { Momenta } from '../hmc/momenta.js';
import type { Term } from '../hmc/term.js';
import type { Stout } from '../theory.js';
import { stepPullBack } from './stout-force.js';
import { type SmearedDirections, stoutStep } from './stout-step.js';

interface ForceScratch {
  /** On the smeared links. They are computed in the precision of the momenta that they end in. */
  kicks: Momenta;
  pullBackStep: ReturnType<typeof stepPullBack>;
}

export class StoutSmearing {
  readonly smeared: GaugeField;
  /** The links before each step, and after the last. Unless a force needs them all, two fields take turns. */
  private levels: GaugeField[];
  private scratch: ForceScratch | undefined;

  /** It needs at least one step. */
  constructor(
    readonly gauge: GaugeField,
    readonly stout: Stout,
    private readonly directions: SmearedDirections = 'all',
  ) {
    const { steps } = stout;
    const last = gauge.another();
    const spare = steps > 1 ? gauge.another() : last;
    const outputs = Array.from({ length: steps }, (_, step) => ((steps - step) % 2 === 1 ? last : spare));
    this.smeared = last;
    this.levels = [gauge, ...outputs];
  }

  /** Must follow every change of the gauge field. */
  update(precision: Precision = 'double'): void {
    const { levels, directions } = this;
    levels.slice(1).forEach((smeared, step) => {
      stoutStep(levels[step] as GaugeField, smeared, { rho: this.stout.rho, precision, directions });
    });
  }

  private allocateForForce(): ForceScratch {
    const { gauge } = this;
    this.levels = this.levels.map((field, level, all) =>
      level < all.lastIndexOf(field) ? gauge.another() : field,
    );
    return { kicks: new Momenta(this.smeared), pullBackStep: stepPullBack(gauge) };
  }

  /** Makes a term of the gauge field from one of the smeared field. Only this allocates for the force. */
  pullBack(term: Term): Term {
    const { gauge, stout } = this;
    if (this.directions !== 'all' || gauge.geometry.boundary !== 'periodic')
      throw new RangeError('the stout force needs a periodic lattice that is smeared in all directions');
    const { kicks, pullBackStep } = (this.scratch ??= this.allocateForForce());
    const smear = (precision?: Precision) => gauge.device.phase('smearing', () => this.update(precision));

    return {
      async refresh(draw) {
        await smear();
        return term.refresh(draw);
      },
      async action() {
        await smear();
        return term.action();
      },
      kick: async (momenta, duration) => {
        const { precision } = momenta;
        kicks.precision = precision;
        kicks.array.clear();
        await smear(precision);
        await term.kick(kicks, duration);
        await gauge.device.phase('smearing force', () => {
          for (const before of this.levels.slice(0, -1).reverse())
            pullBackStep(before, { F: kicks.array, rho: stout.rho, precision });
          axpby(1, kicks.array, 1, momenta.array);
        });
      },
    };
  }
}
