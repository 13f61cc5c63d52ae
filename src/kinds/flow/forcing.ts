/** The part of `cfd.flow` that drives a flow from within. */
import Type from 'typebox';
import { bodyForce } from '../../fem/flow/body-force.js';
import { bulkVelocity } from '../../fem/flow/bulk-velocity.js';
import { describePoint } from '../../fem/mesh/describe.js';
import type { Period } from '../../fem/mesh/periodic.js';
import { dot, norm, plusMultiple, type Vector } from '../../fem/mesh/vectors.js';
import { parseFormula } from '../../formula/parse.js';
import { InputError } from '../../io/input-error.js';
import { checkFormulas, formulasSchema, perAxis } from '../mesh/fields.js';
import type { Feature } from './feature.js';

const [FORCE_FIELD, BULK_FIELD] = ['spec.bodyForce', 'spec.bulkVelocity'];

export const forcingFields = {
  bodyForce: formulasSchema(
    'The force on a unit of volume: a number or a [formula](formulas.md) for each axis.',
  ),
  bulkVelocity: Type.Optional(
    Type.Array(Type.Number(), {
      ...perAxis,
      description:
        'For [periodic boundaries](flow.md#periodic-flows-and-forces): the mean velocity, which a uniform force keeps up.',
    }),
  ),
};

function checkAlongPeriods(velocity: Vector, periods: readonly Period[]): void {
  const across = periods.reduce(
    (rest, { shift, reciprocal }) => plusMultiple(rest, -dot(rest, reciprocal), shift),
    velocity,
  );
  if (norm(across) <= 1e-6 * norm(velocity)) return;
  const shifts = periods.map(({ shift }) => describePoint(shift)).join(' and ');
  throw new InputError([
    { field: BULK_FIELD, message: `must lie along the periodic directions, here ${shifts}` },
  ]);
}

const stateBytes = (nodes: number) => 8 * 4 * nodes;

export const givenForce: Feature = {
  check: (spec) => checkFormulas(FORCE_FIELD, spec.bodyForce),
  vectors: (spec) => [[FORCE_FIELD, spec.bodyForce]],
  bytes: (spec, { nodes }) => (spec.bodyForce ? stateBytes(nodes) : 0),
  term({ bodyForce: written }) {
    return (
      written &&
      ((model) =>
        bodyForce(
          model,
          written.map((part) => parseFormula(part)),
          FORCE_FIELD,
        ))
    );
  },
};

export const heldMean: Feature = {
  check({ bulkVelocity: velocity, boundaries }) {
    if (!velocity) return [];
    if (norm(velocity) === 0)
      return [{ field: BULK_FIELD, message: 'cannot be zero, as it gives the force its direction' }];
    if (boundaries.some(({ type }) => type === 'periodic')) return [];
    return [
      { field: BULK_FIELD, message: 'needs a boundary of type "periodic", for the flow to pass through' },
    ];
  },
  vectors: (spec) => [[BULK_FIELD, spec.bulkVelocity]],
  bytes: (spec, { nodes }) => (spec.bulkVelocity ? stateBytes(nodes) : 0),
  term({ bulkVelocity: velocity }, { mesh }) {
    if (!velocity) return undefined;
    checkAlongPeriods(velocity, mesh.periods ?? []);
    return (model) => bulkVelocity(model, velocity);
  },
};
