import type { ByteSource } from '../io/byte-source.js';
import { blaming, InputError } from '../io/input-error.js';
import type { Inputs } from './kind.js';

/** Reads the file that a field of the job names, and blames that field for whatever is wrong with it. */
export function withInput<T>(
  inputs: Inputs,
  field: string,
  read: (source: ByteSource) => Promise<T>,
): Promise<T> {
  return blaming(`${field}.file`, () => {
    const source = inputs.get(field);
    if (!source) throw new InputError('the file was not provided');
    return read(source);
  });
}
