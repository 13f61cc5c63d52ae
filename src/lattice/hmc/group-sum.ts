/**
 * Terms of which each group of ranks holds a part. Their actions and forces are summed in the order of the groups.
 * Each group adds up one stretch of the force and sends it to all the others, so all get the same bits, and what a
 * rank sends is under two fields however many groups there are.
 */
import type { DeviceArray } from '../../compute/device-array.js';
import type { Device } from '../../compute/device.js';
import { integer, kernel, reads, reals, writes } from '../../compute/kernel.js';
import { forRange, variable } from '../../compute/language/index.js';
import type { Communicator } from '../../compute/ranks/communicator.js';
import { Exchange } from '../../compute/ranks/exchange.js';
import { axpby } from '../../linalg/vectors.js';
import type { GaugeField } from '../gauge/field.js';
import { linkTrace } from '../gauge/observables.js';
import { Momenta } from './momenta.js';
import type { Term } from './term.js';

/** To an array that may be longer. */
const copy = kernel({
  name: 'copyKicks',
  parameters: { to: writes(reals()), from: reads(reals()) },
  cost: () => ({ flops: 0, bytes: 16 }),
  body: (item, { to, from }) => to.set(item, from.at(item)),
});

/** Gives each of the stretches of `totals` the sum of those of `parts`. */
const addStretches = kernel({
  name: 'addStretches',
  parameters: { totals: writes(reals()), parts: reads(reals()), count: integer(), length: integer() },
  cost: ({ count }) => ({ flops: count, bytes: 16 * count }),
  body(item, { totals, parts, count, length }) {
    const sum = variable(parts.at(item));
    forRange({ from: 1, below: count }, (k) =>
      sum.update((value) => value.add(parts.at(k.mul(length).add(item)))),
    );
    forRange({ below: count }, (k) => totals.set(k.mul(length).add(item), sum.get()));
  },
});

export class GroupSum {
  private readonly device: Device;
  private readonly kicks: Momenta;
  private readonly stretch: number;
  private readonly outgoing: DeviceArray<'f64'>;
  private readonly incoming: DeviceArray<'f64'>;
  private readonly allToAll: Exchange;
  private iterations = 0;

  /** `across` has the ranks that hold this domain, one in each group. `report` gets the iterations of all groups. */
  constructor(
    private readonly gauge: GaugeField,
    private readonly across: Communicator,
    private readonly report: (iterations: number) => void,
  ) {
    const { device } = gauge;
    this.device = device;
    this.kicks = new Momenta(gauge);
    const length = (this.stretch = Math.ceil(this.kicks.array.length / across.size));
    this.outgoing = device.array('f64', length * across.size);
    this.incoming = device.array('f64', length * across.size);
    // Both ends of a message must list it at the same place, which is here the sum of their numbers.
    const messages = Array.from({ length: across.size }, (_, place) => {
      const group = (place + across.size - across.rank) % across.size;
      return { to: group, from: group, first: group * length, length };
    });
    this.allToAll = device.among(across, () => new Exchange(this.outgoing, this.incoming, messages));
  }

  /** For the solves in this group's parts. */
  readonly onSolved = (iterations: number): void => {
    this.iterations += iterations;
  };

  /** The sum of every group's `part`. */
  of(part: Term): Term {
    return {
      refresh: async (draw) => this.total(await part.refresh(draw)),
      action: async () => {
        await this.requireEqualLinks();
        return this.total(await part.action());
      },
      kick: async (momenta, duration) => {
        this.kicks.precision = momenta.precision;
        this.kicks.array.clear();
        await part.kick(this.kicks, duration);
        // A group of one rank has no other meeting in a trajectory at which to heed a stop.
        this.across.awaitAll();
        await this.device.phase('quark force', () => this.addKicksTo(momenta));
      },
    };
  }

  private total(action: number): number {
    const [sum = NaN, iterations = 0] = this.across.sum([action, this.iterations]);
    this.iterations = 0;
    this.report(iterations);
    return sum;
  }

  private addKicksTo(momenta: Momenta): void {
    const { outgoing, incoming, allToAll, stretch: length } = this;
    const exchange = () => {
      allToAll.start();
      allToAll.finish();
    };
    this.device.launch(copy, this.kicks.array.length, { to: outgoing, from: this.kicks.array });
    exchange();
    this.device.launch(addStretches, length, {
      totals: outgoing,
      parts: incoming,
      count: this.across.size,
      length,
    });
    exchange();
    axpby(1, incoming, 1, momenta.array);
  }

  /** Each group finds the other forces for itself, which gives the same bits only on devices of one kind. */
  private async requireEqualLinks(): Promise<void> {
    const traces = this.across.gatherAll(Float64Array.of(await linkTrace(this.gauge)));
    if (traces.some((trace) => !Object.is(trace, traces[0])))
      throw new Error('the groups of ranks no longer hold the same links: give them devices of one model');
  }
}
