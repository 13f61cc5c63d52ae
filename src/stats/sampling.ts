/** The samples of a quantity's means, from the observables of a chain. */
import { compileOverColumns } from '../formula/compile.js';
import { type Formula, substituted, variablesOf } from '../formula/formula.js';
import { InputError } from '../io/input-error.js';
import { CONSTANT_NAMES, type Quantity } from './quantity.js';
import { after, type History, type Thermalization, thermalizationOf } from './thermalization.js';

export interface Chain {
  series: Record<string, History>;
  /** Steps up to this one are left out. Undefined has it detected. */
  thermalization: number | undefined;
}

export interface Samples {
  steps: Float64Array;
  values: Float64Array;
}

/** With numbers in place of the constants. */
export function withConstants(quantity: Quantity, constants: Record<string, number>): Quantity {
  const replace = (name: string): Formula<string> => {
    if (!CONSTANT_NAMES.includes(name) || quantity.observables.includes(name))
      return { type: 'variable', name };
    const value = constants[name];
    if (value === undefined) throw new InputError(`${name} is not known for these samples`);
    return { type: 'number', value };
  };
  const means = new Map([...quantity.means].map(([name, x]) => [name, substituted(x, replace)]));
  return { ...quantity, formula: substituted(quantity.formula, replace), means };
}

/** A chain's observables, all without the same thermalisation. One that it does not measure is empty. */
export function thermalized(
  chain: Chain,
  observables: readonly string[],
): { thermalization: Thermalization; series: Map<string, Samples> } {
  const histories = observables.map((name) => [name, historyOf(chain, name)] as const);
  const thermalization = thermalizationOf(
    histories.map(([, history]) => history),
    chain.thermalization,
  );
  const series = new Map(histories.map(([name, history]) => [name, after(history, thermalization.steps)]));
  return { thermalization, series };
}

export function historyOf({ series }: Chain, name: string): History {
  return series[name] ?? { steps: [], values: [] };
}

/** A formula's value at every step at which all of its observables were measured. */
export function samplesOf(formula: Formula<string>, series: ReadonlyMap<string, Samples>): Samples {
  const named = (name: string) => series.get(name) as Samples;
  if (formula.type === 'variable') return named(formula.name);
  const steps = commonSteps([...variablesOf(formula)].map(named));
  return { steps, values: valuesAt(steps, formula, series) };
}

/** All of the formula's observables must have been measured at `steps`. */
function valuesAt(
  steps: Float64Array,
  formula: Formula<string>,
  series: ReadonlyMap<string, Samples>,
): Float64Array {
  const valueAt = compileOverColumns(formula, (name) => picked(series.get(name) as Samples, steps));
  const values = new Float64Array(steps.length);
  for (let row = 0; row < values.length; row++) values[row] = valueAt(row);
  return values;
}

function commonSteps(series: readonly Samples[]): Float64Array {
  return series
    .map(({ steps }) => steps)
    .reduce((common, steps) => {
      let next = 0;
      return common.filter((step) => {
        while (next < steps.length && (steps[next] as number) < step) next++;
        return steps[next] === step;
      });
    });
}

function picked({ steps, values }: Samples, wanted: Float64Array): Float64Array {
  if (wanted.length === steps.length) return values;
  let next = 0;
  return wanted.map((step) => {
    while ((steps[next] as number) < step) next++;
    return values[next] as number;
  });
}
