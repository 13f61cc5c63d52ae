/** A user's formula as a tree of known operations and numbers. Nothing of its text survives parsing. */
import type { Operation } from './operations.js';

export const VARIABLES = ['x', 'y', 'z', 't'] as const;
export type Variable = (typeof VARIABLES)[number];

export type Formula =
  | { type: 'number'; value: number }
  | { type: 'variable'; name: Variable }
  | { type: 'operation'; name: Operation; operands: Formula[] };

export function variablesOf(formula: Formula): Set<Variable> {
  if (formula.type === 'operation')
    return new Set(formula.operands.flatMap((part) => [...variablesOf(part)]));
  return new Set(formula.type === 'variable' ? [formula.name] : []);
}
