/** The snapshot of a saved step. */
import { GADGET_VELOCITY_EXPONENT } from '../nbody/formats/gadget-binary.js';
import { gadgetHdf5File } from '../nbody/formats/gadget-hdf5-writer.js';
import type { SnapshotHeader } from '../nbody/formats/snapshot.js';
import type { OutputFile } from './kind.js';
import { momentAfter, scaleFactorAfter, suffixOf } from './nbody-clock.js';
import type { System } from './nbody-system.js';

export function velocityConventionOf({ plan }: System): string {
  return plan.expansion ? 'snapshots store the peculiar velocity over √a' : 'snapshots store dx/dt';
}

export function snapshotFiles(system: System, step: number): OutputFile[] {
  const { spec, source, plan, constants, download } = system;
  if (!spec.snapshots) return [];
  const moment = momentAfter(system, step);
  const { kernel, length } = plan.softening;
  const lengths =
    length === 'file'
      ? undefined
      : source.header.counts.map((_, type) => (typeof length === 'number' ? length : (length[type] ?? 0)));
  const header: SnapshotHeader = {
    ...source.header,
    ...('time' in moment ? moment : { time: moment.scaleFactor, redshift: moment.redshift }),
    box: plan.box,
    cosmology: plan.expansion?.cosmology ?? {},
    units: constants.units,
    G: constants.G,
    hasSoftenings: length === 'file',
    softening: { kernel, lengths },
    velocityExponent: GADGET_VELOCITY_EXPONENT,
  };
  const velocityFactor = scaleFactorAfter(system, step) ** -(1 + GADGET_VELOCITY_EXPONENT);
  const precision = spec.snapshots.precision ?? (plan.box === undefined ? 'double' : 'single');
  const content = gadgetHdf5File(
    { header, valuesOf: (quantity) => download(quantity, velocityFactor) },
    { precision, withForces: spec.snapshots.forces },
  );
  return [{ name: `snapshot${suffixOf(system, step)}.hdf5`, role: 'output', content }];
}
