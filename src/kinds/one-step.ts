/** A simulation of one step, whose result is its whole state. */
import type { JsonObject, Simulation, SimulationContext, StepOutput } from './kind.js';

export function oneStep(
  { saved }: SimulationContext,
  solve: () => Promise<StepOutput & { result: JsonObject }>,
): Promise<Simulation> {
  let state = saved?.values ?? {};
  return Promise.resolve({
    async advance() {
      const { result, ...output } = await solve();
      state = result;
      return output;
    },
    save: () => ({ values: state, bytes: [] }),
    result: () => state,
  });
}
