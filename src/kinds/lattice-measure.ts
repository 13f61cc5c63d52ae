/** `lattice.measure`. Step 1 measures the gauge field itself, and each further step makes one measurement. */
import Type, { type Static } from 'typebox';
import { blaming } from '../io/input-error.js';
import { GaugeField } from '../lattice/gauge/field.js';
import { linkTrace, plaquette, polyakovLoop } from '../lattice/gauge/observables.js';
import { Geometry } from '../lattice/geometry.js';
import type { JsonObject, Kind } from './kind.js';
import { configurationAt, latticeMemory, mesonBytes, mesonSchema, prepareMesons } from './lattice-common.js';
import { configurationSchema } from './lattice-schema.js';
import { closed, defaulted } from './schema.js';

const FILE_FIELD = 'spec.configuration';

const schema = closed({
  configuration: configurationSchema,
  measure: defaulted(
    Type.Array(mesonSchema, {
      maxItems: 100,
      default: [],
      description: 'Beside the plaquette, the link trace and the Polyakov loop, which are always measured.',
    }),
  ),
});

type Result = JsonObject & { measurements: JsonObject[] };

export const latticeMeasure: Kind<Static<typeof schema>> = {
  name: 'lattice.measure',
  summary: 'Measures one SU(3) gauge configuration.',
  schema,
  example: {
    configuration: { file: 'configuration.ildg' },
    measure: [{ type: 'mesons', quark: { action: 'wilson', kappa: 0.12 } }],
  },
  complete: (spec) => spec,
  check: () => [],
  files: (spec) => new Map([[FILE_FIELD, spec.configuration]]),
  steps: (spec) => 1 + spec.measure.length,

  async memory(spec, inputs) {
    const geometry = new Geometry(
      (await configurationAt(FILE_FIELD, inputs, spec.configuration.lattice)).lattice,
    );
    return latticeMemory(geometry, GaugeField.bytes(geometry) + mesonBytes(geometry, spec.measure));
  },

  async start(spec, context) {
    const { device, inputs, saved } = context;
    const configuration = await configurationAt(FILE_FIELD, inputs, spec.configuration.lattice);
    const gauge = new GaugeField(device, new Geometry(configuration.lattice));
    const mesons: Awaited<ReturnType<typeof prepareMesons>>[] = [];
    for (const measurement of spec.measure) mesons.push(await prepareMesons(gauge, measurement, context));
    await blaming(`${FILE_FIELD}.file`, () => gauge.load(configuration.slices()));

    let result = (saved?.values ?? { measurements: [] }) as Result;

    const measureGaugeField = async (): Promise<Result> => ({
      lattice: configuration.lattice,
      plaquette: await plaquette(gauge),
      linkTrace: await linkTrace(gauge),
      polyakov: await polyakovLoop(gauge),
      measurements: [],
    });

    return {
      async advance(step) {
        const measureMesons = mesons[step - 2];
        if (measureMesons) {
          const measurement = { type: 'mesons', ...(await measureMesons()) };
          result = { ...result, measurements: [...result.measurements, measurement] };
        } else {
          result = await device.phase('measure', measureGaugeField);
        }
        return { observables: {}, files: [] };
      },
      save: () => ({ values: result, bytes: [] }),
      result: () => result,
    };
  },
};
