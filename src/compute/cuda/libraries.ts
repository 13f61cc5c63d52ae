import koffi, { type LibraryHandle } from 'koffi';

/** The first of these libraries that loads. */
export function loadFirst(candidates: readonly string[]): LibraryHandle | undefined {
  for (const candidate of candidates) {
    try {
      return koffi.load(candidate);
    } catch {
      // Try the next.
    }
  }
  return undefined;
}

export type Call = (...args: unknown[]) => void;

/**
 * Binds C functions that return a status, given their parameter lists, so that a failure throws.
 * A name's version suffix, such as `_v2`, is part of its key.
 */
export function bindChecked<Name extends string>(
  library: LibraryHandle,
  parameters: Record<Name, string>,
  failure: (name: Name, status: number) => Error,
): Record<Name, Call> {
  const calls = {} as Record<Name, Call>;
  for (const name of Object.keys(parameters) as Name[]) {
    const call = library.func(`int ${name}(${parameters[name]})`) as (...args: unknown[]) => number;
    calls[name] = (...args) => {
      const status = call(...args);
      if (status !== 0) throw failure(name, status);
    };
  }
  return calls;
}

/** Calls a function whose first parameter receives a handle, an address or a size. */
export function receive(call: Call, ...args: unknown[]): bigint {
  const out = new BigUint64Array(1);
  call(out, ...args);
  return out[0] ?? 0n;
}

export function cString(bytes: Buffer): string {
  return bytes.toString('utf8', 0, bytes.indexOf(0));
}
