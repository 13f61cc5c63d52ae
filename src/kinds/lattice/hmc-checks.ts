/** What can be wrong with a spec of `lattice.hmc` that its schema accepts. */
import type { Problem } from '../../io/input-error.js';
import { describeExtents } from '../../lattice/extents.js';
import { FEWEST_TUNING_STEPS } from '../../lattice/hmc/tuning.js';
import { checkDomains } from './division.js';
import { chainTheory, type HmcSpec, MOST_MEASUREMENTS } from './hmc-spec.js';
import { checkMeasurements, repeatedNames } from './measurements/specs.js';
import { under } from './schema/common.js';
import { checkSharing } from './schema/flavour-groups.js';
import { checkStaggeredSea } from './schema/staggered.js';
import { checkWilsonSea } from './schema/wilson.js';
import { checkExtents, checkTheory } from './theory.js';

function problemIf(isWrong: boolean, field: string, message: string): Problem[] {
  return isWrong ? [{ field, message }] : [];
}

function checkStart({ start, lattice, skipMetropolis, thermalization }: HmcSpec): Problem[] {
  const stated = (typeof start === 'string' ? undefined : start.lattice) ?? lattice;
  return [
    ...problemIf(
      stated.join() !== lattice.join(),
      'spec.start.lattice',
      `is ${describeExtents(stated)}, but spec.lattice is ${describeExtents(lattice)}`,
    ),
    ...problemIf(
      skipMetropolis > thermalization,
      'spec.skipMetropolis',
      `must not exceed thermalization, ${thermalization}`,
    ),
  ];
}

function checkSea({ quarks, integrator, magneticFlux }: HmcSpec): Problem[] {
  const finest = integrator.inner.length;
  const checkScale = ({ timeScale }: { timeScale: number }) =>
    problemIf(
      timeScale > finest,
      'timeScale',
      `must be at most ${finest}, the number of scales in integrator.inner`,
    );
  const ofQuarks = quarks.flatMap((quark, index) => {
    const heavier = quark.action === 'wilson' ? quark.hasenbusch : [];
    return under(`spec.quarks.${index}`, [
      ...(quark.action === 'wilson' ? checkWilsonSea(quark) : checkStaggeredSea(quark)),
      ...checkScale(quark),
      ...heavier.flatMap((factor, k) => under(`hasenbusch.${k}`, checkScale(factor))),
    ]);
  });
  const isFelt = quarks.some((quark) => quark.action === 'staggered' && quark.charge !== 0);
  const unfelt =
    'needs a staggered sea quark with a `charge`. For valence quarks alone, measure saved files with `lattice.measure`';
  return [...ofQuarks, ...problemIf(magneticFlux !== 0 && !isFelt, 'spec.magneticFlux', unfelt)];
}

function checkAlgorithm({
  algorithm,
  heatbath,
  quarks,
  integrator,
  thermalization,
  skipMetropolis,
}: HmcSpec): Problem[] {
  const isTuned = integrator.targetAcceptance !== undefined;
  if (algorithm === 'heatbath') {
    const unused = 'is for molecular dynamics, and the algorithm is `heatbath`';
    return [
      ...problemIf(
        quarks.length > 0,
        'spec.algorithm',
        'must be `hmc` with quarks, as no heatbath draws their determinant',
      ),
      ...problemIf(isTuned, 'spec.integrator.targetAcceptance', unused),
      ...(integrator.precision === 'single'
        ? [{ field: 'spec.integrator.precision', message: unused }]
        : problemIf(integrator.reversibilityEvery > 0, 'spec.integrator.reversibilityEvery', unused)),
    ];
  }
  const needed = skipMetropolis + FEWEST_TUNING_STEPS;
  return [
    ...problemIf(heatbath !== undefined, 'spec.heatbath', 'goes with `algorithm: heatbath` only'),
    ...problemIf(
      isTuned && thermalization < needed,
      'spec.thermalization',
      `must be at least ${FEWEST_TUNING_STEPS} more than skipMetropolis, ${skipMetropolis}, as the steps are tuned in between`,
    ),
  ];
}

export function checkHmc(spec: HmcSpec): Problem[] {
  const ofTheory = [
    ...under('spec.lattice', checkExtents(spec.lattice, spec.boundary)),
    ...checkTheory(spec),
  ];
  // What is wrong with the theory would only be repeated for each measurement.
  const ofMeasurements = ofTheory.length > 0 ? [] : checkMeasurements(spec.measure, chainTheory(spec));
  return [
    ...ofTheory,
    ...checkDomains(spec, spec.domains),
    ...checkStart(spec),
    ...checkSea(spec),
    ...checkSharing(spec),
    ...checkAlgorithm(spec),
    ...ofMeasurements,
    ...repeatedNames(spec.measure),
    ...problemIf(
      spec.measure.length > MOST_MEASUREMENTS,
      'spec.measure',
      `may have ${MOST_MEASUREMENTS} entries, counting the \`${spec.measure.at(-1)?.type}\` that this theory measures unasked`,
    ),
  ];
}
