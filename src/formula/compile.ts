/** Turns a formula into nested closures, so no text is ever evaluated. */
import type { Formula, Variable } from './formula.js';
import { OPERATIONS } from './operations.js';

export type CompiledFormula = (x: number, y: number, z: number, t: number) => number;

const READERS: Record<Variable, CompiledFormula> = {
  x: (x) => x,
  y: (_x, y) => y,
  z: (_x, _y, z) => z,
  t: (_x, _y, _z, t) => t,
};

export function compileFormula(formula: Formula): CompiledFormula {
  return closureOf(folded(formula));
}

/** With the parts that use no variable worked out once. */
function folded(formula: Formula): Formula {
  if (formula.type !== 'operation') return formula;
  const simpler = { ...formula, operands: formula.operands.map(folded) };
  const isConstant = simpler.operands.every(({ type }) => type === 'number');
  return isConstant ? { type: 'number', value: closureOf(simpler)(0, 0, 0, 0) } : simpler;
}

function closureOf(formula: Formula): CompiledFormula {
  if (formula.type === 'number') return constant(formula.value);
  if (formula.type === 'variable') return READERS[formula.name];
  return applied(OPERATIONS[formula.name], formula.operands.map(closureOf));
}

function constant(value: number): CompiledFormula {
  return () => value;
}

function applied(
  f: (a: number, b: number, c: number) => number,
  operands: CompiledFormula[],
): CompiledFormula {
  const [a = constant(0), b, c] = operands;
  if (!b) return (x, y, z, t) => f(a(x, y, z, t), 0, 0);
  if (!c) return (x, y, z, t) => f(a(x, y, z, t), b(x, y, z, t), 0);
  return (x, y, z, t) => f(a(x, y, z, t), b(x, y, z, t), c(x, y, z, t));
}
