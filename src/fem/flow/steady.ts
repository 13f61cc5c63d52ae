/**
 * A steady flow, by Picard's iteration with Anderson's acceleration. Each step solves roughly for the flow in the wind of
 * the present one. A long step in pseudo-time damps the slowest modes, which makes those solves several times cheaper.
 */
import { axpby } from '../../linalg/vectors.js';
import { Anderson } from './anderson.js';
import type { FlowModel } from './model.js';
import {
  type Accuracy,
  checkBounded,
  noiseIn,
  relativeResiduals,
  residualNorm,
  type Stepper,
} from './stepper.js';

/** The step in pseudo-time, in units of the domain's size over the driving speed. */
const PSEUDO_TIME_STEP = 3;

/** A solve that misses this still improves the state. */
const ROUGHLY = { tolerance: 0.1, maxIterations: 90 };
const FIRST_GUESS = { ...ROUGHLY, tolerance: 1e-3 };

const REMEDY =
  'the flow may have no steady state, so run it in time; or refine the mesh, or check the viscosity';

export function steadyStepper(model: FlowModel, { tolerance, maxIterations }: Accuracy): Stepper {
  const { device, mesh, problem } = model;
  const [state, change, next] = [model.newState(), model.newState(), model.newState()];
  const anderson = new Anderson(model);
  const boundary = model.boundary.at(0, 0);
  const size = model.A.measures.totalVolume ** (1 / mesh.dimension);

  async function settle(candidate: typeof state): Promise<void> {
    model.impose(candidate, boundary);
    await model.levelPressure(candidate);
  }

  const dampingFor = (drivingSpeed: number) => drivingSpeed / (PSEUDO_TIME_STEP * size);

  /** One step in time from rest, which fills the domain with a wind. Without one, the subscales would carry all the flow. */
  async function creep(drivingSpeed: number): Promise<void> {
    const inertia = dampingFor(drivingSpeed);
    await model.linearise({ viscosity: problem.viscosity, inertia, damping: 0, wind: state, boundary });
    await model.correct(change, FIRST_GUESS);
    axpby(1, change, 1, state);
    await settle(state);
  }

  return {
    arrays: () => [state, ...anderson.arrays],

    async start() {
      const speed = Math.max(model.initialise(state), boundary.drivingSpeed);
      await settle(state);
      if (!problem.initial.velocity) await creep(speed);
      return { drivingSpeed: speed, velocity: 0 };
    },

    async advance(step, soFar) {
      const { drivingSpeed } = soFar;
      const damping = dampingFor(drivingSpeed);
      const equations = { viscosity: problem.viscosity, inertia: 0, damping, wind: state, boundary };
      const norms = await model.linearise(equations);
      checkBounded(norms, model, drivingSpeed, REMEDY);

      const peaks = { drivingSpeed, velocity: Math.max(soFar.velocity, norms.velocity) };
      const residuals = relativeResiduals(norms);
      const converged =
        residualNorm(norms) <= Math.max(tolerance * norms.velocity, noiseIn(norms, peaks, model));
      const report = { ...(await model.observe(state)), residuals, converged, peaks };
      if (converged) return { ...report, linearIterations: 0 };
      if (step === maxIterations) {
        const [momentum, continuity] = [
          residuals.momentum.toExponential(1),
          residuals.continuity.toExponential(1),
        ];
        throw new Error(
          `the steady flow did not converge: the residuals are ${momentum} for momentum and ${continuity} for continuity, ` +
            `where ${tolerance.toExponential()} was asked. If they were still falling, raise solver.maxIterations; else ${REMEDY}`,
        );
      }

      const { iterations } = await model.correct(change, ROUGHLY);
      await device.phase('update', async () => {
        await anderson.extrapolate(next, step, state, change);
        await settle(next);
      });
      state.copyFrom(next);
      return { ...report, linearIterations: iterations };
    },
  };
}
