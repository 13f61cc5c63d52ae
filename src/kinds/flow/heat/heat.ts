/** The part of the spec of `cfd.flow` for heat and solids. */
import Type from 'typebox';
import { carriageWidth } from '../../../fem/flow/heat/carriage.js';
import { meshBytes, transportBytes } from '../../../fem/flow/memory.js';
import { formulaSchema, nameSchema, perAxis, selectorFields } from '../../mesh/fields.js';
import { closed, defaulted, positive } from '../../schema.js';
import type { Feature } from '../feature.js';
import { checkHeat, isHeated } from './checks.js';

const optionalFormula = (description: string) => Type.Optional(formulaSchema(description));

const materialFields = {
  conductivity: positive('The thermal conductivity.'),
  capacity: Type.Optional(positive('The specific heat, of a unit of mass. Steady conduction needs none.')),
  source: optionalFormula(
    'The heat released in a unit of volume and time: a number or a [formula](formulas.md).',
  ),
};

const solidSchema = closed({
  name: Type.Optional(
    nameSchema({
      description: 'For `forces`, and the heat that it gives to the fluid. By default its `group`.',
    }),
  ),
  group: Type.Optional({
    ...selectorFields.group,
    description: 'Picks the cells of a physical group, by its name or tag, or those of several.',
  }),
  where: Type.Optional(
    Type.String({
      description: 'Picks the cells at whose centre this formula holds. With `group`, both must hold.',
    }),
  ),
  ...materialFields,
  density: Type.Optional(positive('Mass per volume. A steady run needs none.')),
});

export const heatFields = {
  spec: {
    heat: Type.Optional(
      closed(
        {
          ...materialFields,
          density: Type.Optional(positive('Only with no `fluid`, in a run in time: the mass per volume.')),
          reference: Type.Optional(
            Type.Number({
              description:
                'The temperature at which the fluid has no buoyancy and carries no heat, by default 0.',
            }),
          ),
          expansion: Type.Optional(
            Type.Number({ description: 'The coefficient of thermal expansion, for buoyancy.' }),
          ),
          gravity: Type.Optional(
            Type.Array(Type.Number(), { ...perAxis, description: 'Its acceleration, for buoyancy.' }),
          ),
          turbulentPrandtl: defaulted(
            positive('The eddy viscosity over the eddy diffusivity of heat.', { default: 0.85 }),
          ),
        },
        {
          description:
            'Adds [heat](heat.md). These are the properties of the fluid, or with no `fluid`, of all that is in no solid.',
        },
      ),
    ),
    solids: Type.Optional(
      Type.Array(solidSchema, {
        maxItems: 100,
        description: 'Regions that only conduct. A cell goes to the first that matches it.',
      }),
    ),
  },
  boundary: {
    temperature: optionalFormula(
      'A number or a [formula](formulas.md). With no thermal condition, a boundary is insulated.',
    ),
    heatFlux: optionalFormula('The heat that is conducted in, through a unit of area in unit time.'),
    heatTransfer: Type.Optional(
      closed(
        {
          coefficient: formulaSchema('Of heat transfer.'),
          ambient: formulaSchema('The temperature of the surroundings.'),
        },
        {
          description: 'A convective boundary: it adds coefficient × (ambient − temperature) to `heatFlux`.',
        },
      ),
    ),
    inflowTemperature: optionalFormula(
      'For an outlet or inlet with no other thermal condition: that of fluid which enters. See [the default](heat.md#boundaries).',
    ),
  },
  initial: {
    temperature: optionalFormula(
      'By default `heat.reference`, else that of the first inlet, else in time 0.',
    ),
  },
};

export const heating: Feature = {
  check: checkHeat,
  vectors: ({ heat }) => [['spec.heat.gravity', heat?.gravity]],
  bytes(spec, size) {
    if (!isHeated(spec)) return 0;
    const { dimension = 3, nodes, cells, entries } = size;
    const isSteady = spec.time === 'steady';
    const transport = transportBytes(size, isSteady) + 12 * nodes;
    const regions = spec.solids ? 4 * cells + 28 * nodes : 0;
    if (!spec.fluid) return transport + regions;
    // At the nodes the force, the gradients, the eddies and the wall layer.
    const [atNodes, carriages] = [8 * nodes * (2 * dimension + 7), 8 * carriageWidth(dimension) * cells];
    const convection = atNodes + carriages + (isSteady ? 8 * dimension * cells : 0);
    const secondMesh = meshBytes({ dimension, nodes, cells, entries }) + atNodes + carriages + 4 * cells;
    return transport + regions + convection + (spec.solids ? secondMesh : 0);
  },
};
