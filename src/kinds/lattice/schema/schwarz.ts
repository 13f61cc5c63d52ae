/** The Schwarz solver as a job states it. */
import Type from 'typebox';
import type { Problem } from '../../../io/input-error.js';
import type { Extents } from '../../../lattice/extents.js';
import type { SolverChoice } from '../../../lattice/quarks/sea.js';
import { SCHWARZ_DEFAULTS } from '../../../lattice/schwarz/settings.js';
import { closed, defaulted } from '../../schema.js';

const blockSchema = Type.Unsafe<Extents>(
  Type.Array(Type.Integer({ minimum: 2, maximum: 1024, multipleOf: 2 }), {
    minItems: 4,
    maxItems: 4,
    description:
      'The even extents of a block. No block spans two ranks, and by default each rank’s domain is one.',
  }),
);

export const schwarzSchema = closed(
  {
    block: Type.Optional(blockSchema),
    overlap: defaulted(
      Type.Integer({
        minimum: 0,
        maximum: 8,
        multipleOf: 2,
        default: SCHWARZ_DEFAULTS.overlap,
        description: 'The sites by which a block is widened on each side: an even number.',
      }),
    ),
    sweeps: defaulted(
      Type.Integer({
        minimum: 1,
        maximum: 100,
        default: SCHWARZ_DEFAULTS.sweeps,
        description: 'Of the solver within the blocks. Each is two hops.',
      }),
    ),
    restart: defaulted(
      Type.Integer({
        minimum: 1,
        maximum: 128,
        default: SCHWARZ_DEFAULTS.restart,
        description: 'The iterations after which GCR starts afresh. It holds two quark fields for each.',
      }),
    ),
  },
  { description: 'With `method: schwarz`.' },
);

/** Fields are relative to the solver. */
export function checkSchwarz({ method, schwarz }: Pick<SolverChoice, 'method' | 'schwarz'>): Problem[] {
  if (schwarz === undefined || method === 'schwarz') return [];
  return [
    { field: 'schwarz', message: `goes with \`method: schwarz\` only, and the method is \`${method}\`` },
  ];
}
