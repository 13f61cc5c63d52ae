/** The part of `cfd.flow` that models turbulence. */
import Type, { type Static } from 'typebox';
import type { Facet } from '../../fem/flow/conditions.js';
import { transportBytes, unknownBytes } from '../../fem/flow/memory.js';
import { gradientsWidth } from '../../fem/flow/turbulence/gradients.js';
import type { Ambient } from '../../fem/flow/turbulence/inflow.js';
import { MODELS, Turbulence } from '../../fem/flow/turbulence/turbulence.js';
import type { Problem } from '../../io/input-error.js';
import { closed, defaulted, positive } from '../schema.js';
import type { Feature } from './feature.js';
import type { BoundarySpec, FlowSpec } from './spec.js';

const DEFAULTS = { intensity: 0.05, viscosityRatio: 10 };

const ambientFields = {
  intensity: Type.Optional(
    positive('The root mean square of the fluctuations over the speed, as a fraction: by default 0.05.', {
      maximum: 1,
    }),
  ),
  viscosityRatio: Type.Optional(positive('The eddy viscosity over the fluid’s own: by default 10.')),
  length: Type.Optional(
    positive('In place of `viscosityRatio`: the mixing length, about 0.07 of a pipe’s diameter.'),
  ),
};
const ambientSchema = closed(ambientFields, {
  description:
    'For an inlet or outlet: the turbulence of the fluid that enters, where it differs from the job’s.',
});
type AmbientSpec = Static<typeof ambientSchema>;

export const turbulenceFields = {
  spec: {
    turbulence: Type.Optional(
      closed(
        {
          model: Type.Enum(['spalart-allmaras', 'sst'], {
            description: 'See [turbulence.md](turbulence.md).',
          }),
          walls: defaulted(
            Type.Enum(['functions', 'resolved'], {
              default: 'functions',
              description: 'Wall functions, for y⁺ up to 2 or from 30 to 300; or none, for y⁺ up to 2.',
            }),
          ),
          ...ambientFields,
        },
        {
          description:
            'Without it the flow is laminar. The last three fields hold at the start, and for fluid that enters.',
        },
      ),
    ),
  },
  boundary: { turbulence: Type.Optional(ambientSchema) },
};

/** The two ways to give the eddy viscosity count as one field. */
function over<T extends AmbientSpec>(defaults: AmbientSpec, own: T): T {
  const { intensity = DEFAULTS.intensity, viscosityRatio = DEFAULTS.viscosityRatio, length } = defaults;
  const hasOwn = own.viscosityRatio !== undefined || own.length !== undefined;
  const eddies = length === undefined ? { viscosityRatio } : { length };
  return { intensity, ...(!hasOwn && eddies), ...own };
}

function ambientOf({ intensity = DEFAULTS.intensity, viscosityRatio = 0, length = 0 }: AmbientSpec): Ambient {
  return { intensity, viscosityRatio, length };
}

function checkAmbient(field: string, { viscosityRatio, length }: AmbientSpec = {}): Problem[] {
  if (viscosityRatio === undefined || length === undefined) return [];
  return [
    { field: `${field}.length`, message: 'and viscosityRatio both set the eddy viscosity: give one of them' },
  ];
}

function checkBoundary(spec: FlowSpec, { type, turbulence: own }: BoundarySpec, index: number): Problem[] {
  const field = `spec.boundaries.${index}.turbulence`;
  if (!own) return [];
  if (!spec.turbulence) return [{ field, message: 'needs spec.turbulence, to choose a model' }];
  if (type === 'velocity' || type === 'outlet') return checkAmbient(field, own);
  return [{ field, message: 'is only for the types "velocity" and "outlet", through which fluid can enter' }];
}

export const hasHardSolves = (spec: FlowSpec) => spec.time === 'steady' || spec.turbulence !== undefined;

export const turbulence: Feature = {
  complete: (spec) => (spec.turbulence ? { ...spec, turbulence: over(DEFAULTS, spec.turbulence) } : spec),

  check: (spec) => [
    ...checkAmbient('spec.turbulence', spec.turbulence),
    ...spec.boundaries.flatMap((boundary, index) => checkBoundary(spec, boundary, index)),
  ],

  bytes({ turbulence: chosen, time }, size) {
    if (!chosen) return 0;
    const { dimension = 3, nodes } = size;
    const count = MODELS[chosen.model].scalars.length;
    const ofWalls = 7 + 2 * dimension;
    const perNode = 8 * (gradientsWidth(dimension, count) + count + ofWalls);
    return (
      count * transportBytes(size, time === 'steady') +
      unknownBytes(nodes, time === 'steady') +
      perNode * nodes
    );
  },

  term({ turbulence: chosen, boundaries }, { owners }) {
    if (!chosen) return undefined;
    const ambientAt = ({ index }: Facet) =>
      ambientOf(over(chosen, boundaries[owners[index] ?? -1]?.turbulence ?? {}));
    return (model) => Turbulence.of(model, { ...chosen, ambient: ambientOf(chosen), ambientAt });
  },
};
