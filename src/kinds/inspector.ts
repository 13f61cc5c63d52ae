/** What `ergodic inspect` needs to know of one kind of file. */
import type { ByteSource } from '../io/byte-source.js';
import type { Extents } from '../lattice/extents.js';
import type { JsonObject } from './kind.js';

/** What a file may leave unsaid. */
export interface Hints {
  lattice?: Extents | undefined;
}

/** The same facts twice, so that whatever shows them need not know the kind of file. */
export interface Inspection {
  /** For programs. `content` says which other keys there are. */
  facts: JsonObject & { content: string; format: string };
  /** For people. */
  lines: [label: string, text: string][];
}

export interface Inspector {
  /** It completes "the file is not …". */
  description: string;
  /** By the start of the file, so also where the rest is corrupt. */
  recognises(source: ByteSource): Promise<boolean>;
  inspect(source: ByteSource, hints: Hints): Promise<Inspection>;
}
