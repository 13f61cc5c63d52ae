/**
 * Moves a kernel's loads ahead of its arithmetic, so that more of them are under way at once. CUDA's compiler does that
 * when it is given the registers. A shader compiler takes no such hint, but keeps much of the order that it is given.
 */
import type { Named, Operand, Program, Statement } from './program.js';

/** Two directions of a hop. NVIDIA's compiler did no better with more, and smaller GPUs have fewer registers. */
const ELEMENTS_AHEAD = 72;

type Load = Extract<Statement, { kind: 'load' }>;

function resultsOf(statement: Statement): readonly Named[] {
  if (statement.kind === 'load') return statement.results;
  if ('result' in statement) return [statement.result];
  return statement.kind === 'declare' ? [statement.variable] : [];
}

/** The integer arithmetic, and the loads from arrays that nothing writes, which need nothing else of this block. */
function movable(block: readonly Statement[]): { indexing: Set<Statement>; loads: Load[] } {
  const [indexing, loads, late] = [new Set<Statement>(), [] as Load[], new Set<string>()];
  const isEarly = (operand: Operand | undefined) =>
    !operand || !('name' in operand) || !late.has(operand.name);
  for (const statement of block) {
    // A copy reads a variable, which may have changed.
    const isPure = statement.kind === 'define' && statement.operation !== 'copy';
    if (isPure && !statement.result.type.startsWith('f') && statement.operands.every(isEarly)) {
      indexing.add(statement);
      continue;
    }
    if (statement.kind === 'load') {
      const { array, base, index } = statement.from;
      if (array.access === 'read' && isEarly(base) && isEarly(index)) loads.push(statement);
    }
    for (const { name } of resultsOf(statement)) late.add(name);
  }
  return { indexing, loads };
}

/** Keeps up to `ahead` loaded elements waiting for their first use. A block with a loop stays as it is. */
function reordered(block: readonly Statement[], ahead: number): Statement[] {
  if (block.some(({ kind }) => kind === 'loop')) return [...block];
  const { indexing, loads } = movable(block);
  const statements = [...indexing];
  let [issued, waiting] = [0, 0];
  function issue(): void {
    for (let load = loads[issued]; load && waiting < ahead; load = loads[++issued]) {
      statements.push(load);
      waiting += load.results.length;
    }
  }

  issue();
  for (const statement of block) {
    if (statement.kind === 'load' && loads.includes(statement)) {
      waiting -= statement.results.length;
      issue();
    } else if (statement.kind === 'if')
      statements.push({ ...statement, then: reordered(statement.then, ahead) });
    else if (!indexing.has(statement)) statements.push(statement);
  }
  return statements;
}

/** It changes only a kernel that asks for `registers`. */
export function withEarlyLoads(program: Program, ahead = ELEMENTS_AHEAD): Program {
  return program.hints.registers ? { ...program, body: reordered(program.body, ahead) } : program;
}
