/** A quantity is a formula over means, each of a formula over the observables of one step. */
import { type Formula, operation, substituted, variablesOf } from '../formula/formula.js';
import { type Linearized, linearized, weightedSum } from '../formula/gradient.js';
import { parseWith } from '../formula/parse.js';
import type { Macro, Vocabulary } from '../formula/vocabulary.js';
import { InputError } from '../io/input-error.js';
import { quoted } from '../io/quoted.js';
import { CORRELATOR_FUNCTIONS, type CorrelatorFunction } from './correlator-functions.js';
import type { Functional } from './functional.js';

type Tree = Formula<string>;

/** The kind gives their values. */
export const CONSTANT_NAMES: readonly string[] = ['volume', 'spatialVolume', 'timeExtent', 'beta'];
/** Each is a pass over every sample. A functional's are counted apart, as a flow has hundreds. */
const MOST_MEANS = 64;
const MOST_MEANS_IN_FUNCTIONALS = 2000;
/** Begins the names of means and functionals, and no name that can be typed. */
const MEAN = '#';

export interface Quantity {
  observables: string[];
  /** Over the names of the means and the functionals, and the constants. */
  formula: Tree;
  /** What each is the mean of: a formula over observables and constants. */
  means: ReadonlyMap<string, Tree>;
  functionals: ReadonlyMap<string, { functional: Functional; means: readonly string[] }>;
}

/** Formulas that may be used by a name, such as `coupling`. */
export type NamedFormulas = Readonly<Record<string, string>>;

/** Throws an InputError that points at the fault, and lists the known names if one is unknown. */
export function parseQuantity(
  text: string,
  knownNames: readonly string[],
  named: NamedFormulas = {},
): Quantity {
  const reader = new QuantityReader(knownNames, named);
  return reader.quantityOf(knownNames.includes(text) ? variable(text) : reader.parse(text));
}

/** Its value and its gradient, from those of its means. */
export function linearizedQuantity<Key>(
  { formula, functionals }: Quantity,
  meanNamed: (name: string) => Linearized<Key>,
): Linearized<Key> {
  return linearized(formula, (name) => {
    const applied = functionals.get(name);
    if (!applied) return meanNamed(name);
    const means = applied.means.map(meanNamed);
    const { value, slopes } = applied.functional(means.map((mean) => mean.value));
    return { value, gradient: weightedSum(means, slopes).gradient };
  });
}

/** The observable, if the quantity is just the mean of one. */
export function plainObservable({ formula, means }: Quantity): string | undefined {
  const averaged = formula.type === 'variable' ? means.get(formula.name) : undefined;
  return averaged?.type === 'variable' ? averaged.name : undefined;
}

function variable(name: string): Tree {
  return { type: 'variable', name };
}

function number(value: number): Tree {
  return { type: 'number', value };
}

function square(x: Tree): Tree {
  return operation('^', x, number(2));
}

class QuantityReader {
  private readonly means = new Map<string, Tree>();
  private readonly functionals = new Map<string, { functional: Functional; means: string[] }>();
  private readonly observables: ReadonlySet<string>;
  /** The number of slices of `pion`, where there are `pion.0`, `pion.1` and so on. */
  private readonly correlators = new Map<string, number>();
  private readonly vocabulary: Vocabulary<string>;
  /** Each named formula is parsed once, however often it is used. */
  private readonly parsedByName = new Map<string, Tree>();

  constructor(
    observables: readonly string[],
    private readonly named: NamedFormulas,
  ) {
    this.observables = new Set(observables);
    for (const name of this.observables) {
      const correlator = /^(.+)\.\d+$/.exec(name)?.[1];
      if (correlator) this.correlators.set(correlator, (this.correlators.get(correlator) ?? 0) + 1);
    }
    this.vocabulary = this.ownVocabulary();
  }

  private ownVocabulary(): Vocabulary<string> {
    const macros = new Map<string, Macro<string>>([
      ['mean', this.ofSamples((x) => this.mean(x))],
      ['variance', this.ofSamples((x) => this.variance(x))],
      ['susceptibility', this.ofSamples((x) => operation('*', variable('spatialVolume'), this.variance(x)))],
      ['binder', this.ofSamples((x) => this.binder(x))],
      ...Object.entries(CORRELATOR_FUNCTIONS).map(
        ([name, one]) => [name, this.ofCorrelator(name, one)] as const,
      ),
    ]);
    const { observables, correlators } = this;
    const known = [...observables, ...Object.keys(this.named)];
    const listing =
      known.length > 0 ? `the observables are ${known.join(', ')}` : 'there are no observables so far';
    return { variables: new Set([...known, ...correlators.keys(), ...CONSTANT_NAMES]), macros, listing };
  }

  parse(text: string): Tree {
    return substituted(parseWith(text, this.vocabulary), (name) =>
      this.isNamed(name) ? this.namedFormula(name) : variable(name),
    );
  }

  private namedFormula(name: string): Tree {
    const parsed = this.parsedByName.get(name) ?? this.parse(this.named[name] as string);
    this.parsedByName.set(name, parsed);
    return parsed;
  }

  private isNamed(name: string): boolean {
    return Object.hasOwn(this.named, name) && !this.isObservable(name);
  }

  /** An observable outside any mean stands for its own. */
  quantityOf(parsed: Tree): Quantity {
    const formula = substituted(parsed, (name) =>
      this.isObservable(name) ? this.mean(variable(name)) : variable(name),
    );
    const names = [formula, ...this.means.values()].flatMap((part) => [...variablesOf(part)]);
    const whole = names.find((name) => this.correlators.has(name) && !this.isObservable(name));
    if (whole) {
      const slices = [...this.observables].filter((name) => name.startsWith(`${whole}.`));
      throw new InputError(`${quoted(whole)} is a whole correlator; name one of ${slices.join(', ')}`);
    }
    if (this.means.size === 0) throw new InputError('the formula uses no observable');
    const { size } = new Set([...this.functionals.values()].flatMap(({ means }) => means));
    if (this.means.size - size > MOST_MEANS)
      throw new InputError(`the formula has more than ${MOST_MEANS} means`);
    if (size > MOST_MEANS_IN_FUNCTIONALS)
      throw new InputError(`the formula fits more than ${MOST_MEANS_IN_FUNCTIONALS} means`);
    return {
      observables: [...new Set(names)].filter((name) => this.isObservable(name)),
      formula,
      means: this.means,
      functionals: this.functionals,
    };
  }

  private isObservable(name: string): boolean {
    return this.observables.has(name);
  }

  private nameOfMean(x: Tree): string {
    const name = MEAN + JSON.stringify(x);
    this.means.set(name, x);
    return name;
  }

  private mean(x: Tree): Tree {
    return variable(this.nameOfMean(x));
  }

  /** ⟨x²⟩ − ⟨x⟩². */
  private variance(x: Tree): Tree {
    return operation('-', this.mean(square(x)), square(this.mean(x)));
  }

  /** 1 − ⟨x⁴⟩ / 3⟨x²⟩². */
  private binder(x: Tree): Tree {
    const gaussian = operation('*', number(3), square(this.mean(square(x))));
    return operation('-', number(1), operation('/', this.mean(square(square(x))), gaussian));
  }

  private ofSamples(expand: (x: Tree) => Tree): Macro<string> {
    return ([x, ...more], fault) => {
      if (!x || more.length > 0) throw fault(`expected 1 argument, not ${more.length + 1},`);
      const names = [...variablesOf(x)];
      if (names.some((name) => name.startsWith(MEAN) || this.isNamed(name)))
        throw fault('a mean cannot be taken inside another');
      if (names.every((name) => CONSTANT_NAMES.includes(name)))
        throw fault('there is no observable to average');
      return expand(x);
    };
  }

  private ofCorrelator(called: string, definition: CorrelatorFunction): Macro<string> {
    return ([series, ...others], fault) => {
      const numbers = others.flatMap((other) => (other.type === 'number' ? other.value : []));
      if (
        series?.type !== 'variable' ||
        others.length !== definition.numbers ||
        numbers.length !== others.length
      )
        throw fault(`expected ${definition.usage},`);
      const at = (index: number) => {
        const name = `${series.name}.${index}`;
        if (!this.isObservable(name)) throw fault(`${name} is not measured, but is needed`);
        return variable(name);
      };
      const apply = (functional: Functional, samples: readonly Tree[]) => {
        const name = MEAN + JSON.stringify([called, series.name, ...numbers]);
        this.functionals.set(name, { functional, means: samples.map((x) => this.nameOfMean(x)) });
        return variable(name);
      };
      const length = this.correlators.get(series.name) ?? 0;
      if (length === 0) throw fault(`expected ${definition.usage},`);
      return definition.expand({ length, at, apply, fault, mean: (x) => this.mean(x) }, numbers);
    };
  }
}
