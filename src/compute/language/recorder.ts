/** Collects the statements of the kernel that is being recorded. Recording is synchronous, so there is one. */
import type {
  ArrayDeclaration,
  Hints,
  Named,
  Operand,
  Operation,
  Program,
  ScalarType,
  Statement,
  Target,
} from '../program.js';

/** Names whose branch, loop or kernel has ended. */
const outOfScope = new WeakSet<Operand>();

export function inScope(operand: Operand): Operand {
  if (outOfScope.has(operand))
    throw new TypeError('a value has left its branch or loop, which only a `variable` can do');
  return operand;
}

class Recorder {
  readonly arrays: ArrayDeclaration[] = [];
  readonly uniforms: Named[] = [{ type: 'u32', name: 'groups' }];
  hints: Hints = {};
  private statements: Statement[] = [];
  private readonly visible: Named[] = [];
  private names = 0;

  constructor(readonly target: Target) {}

  /** Names are numbered, never chosen by a caller, so that none can clash with a word of some dialect. */
  fresh(type: ScalarType, prefix = 'v'): Named {
    const named = { type, name: `${prefix}${this.names++}` };
    this.visible.push(named);
    return named;
  }

  emit(statement: Statement): void {
    this.statements.push(statement);
  }

  block(body: () => void): Statement[] {
    const outer = this.statements;
    const inner: Statement[] = [];
    this.statements = inner;
    const visibleOutside = this.visible.length;
    body();
    for (const named of this.visible.splice(visibleOutside)) outOfScope.add(named);
    this.statements = outer;
    return inner;
  }
}

let current: Recorder | undefined;

export function recorder(): Recorder {
  if (!current) throw new Error('values of the kernel language can be computed only inside a kernel');
  return current;
}

export function target(): Target {
  return recorder().target;
}

export function define(type: ScalarType, operation: Operation, ...operands: [Operand, ...Operand[]]): Named {
  const result = recorder().fresh(type);
  recorder().emit({ kind: 'define', result, operation, operands });
  return result;
}

export function recordProgram(name: string, on: Target, record: () => void): Program {
  // It is the only text that is printed into the source, and it names the cached file too.
  if (!/^[A-Za-z]\w*$/.test(name)) throw new TypeError('a kernel’s name must be an identifier');
  const recording = new Recorder(on);
  current = recording;
  try {
    const body = recording.block(record);
    const { hints, arrays, uniforms } = recording;
    return { name, workgroupSize: on.workgroupSize, hints, arrays, uniforms, body };
  } finally {
    current = undefined;
  }
}
