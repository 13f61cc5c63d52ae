import type { FieldToWrite, WritableFormat } from './configuration.js';
import { writeIldg } from './ildg.js';
import { writeNersc } from './nersc.js';

const WRITERS = { nersc: writeNersc, ildg: writeIldg };

/** Double precision, big-endian, three rows, with a checksum. Equal fields give equal bytes. */
export function writeConfiguration(format: WritableFormat, field: FieldToWrite): AsyncIterable<Uint8Array> {
  return WRITERS[format](field);
}
