/**
 * MILC's binary formats, in single precision and the byte order of the machine that wrote them.
 * Current: magic, four extents, a 64-byte date, an order flag, two checksums. Old: magic, extents, two floats.
 */
import { viewOf } from '../../io/typed-arrays.js';
import { milcChecksum } from './checksums.js';
import { checkFileSize, type Layout, type Reader, readHeader, refusal, settleLattice } from './layout.js';

const CURRENT = { magic: 20103, headerBytes: 96 };
const OLD = { magic: 59354, headerBytes: 28 };
const ORDER_FLAG_AT = 84;
const CHECKSUMS_AT = 88;

function isMagic(word: number): boolean {
  return word === CURRENT.magic || word === OLD.magic;
}

export const milcReader: Reader = {
  recognises: (head) => isMagic(viewOf(head).getUint32(0)) || isMagic(viewOf(head).getUint32(0, true)),

  async layout(source, given) {
    const magic = viewOf(await readHeader(source, 0, 4));
    const little = isMagic(magic.getUint32(0, true));
    const form = magic.getUint32(0, little) === CURRENT.magic ? CURRENT : OLD;
    const header = viewOf(await readHeader(source, 0, form.headerBytes));
    const word = (offset: number) => header.getUint32(offset, little);

    const layout: Layout = {
      format: 'milc',
      lattice: settleLattice(source, [4, 8, 12, 16].map(word), given),
      precision: 'single',
      byteOrder: little ? 'little' : 'big',
      rows: 3,
      offset: form.headerBytes,
    };
    if (form === CURRENT) {
      if (word(ORDER_FLAG_AT) !== 0) {
        const cause = `has its sites in the order of a site list (order flag ${word(ORDER_FLAG_AT)})`;
        throw refusal(source, `${cause}, which is not supported: have MILC save it again with save_serial`);
      }
      layout.checksum = { stated: [word(CHECKSUMS_AT), word(CHECKSUMS_AT + 4)], start: milcChecksum };
    }
    return checkFileSize(source, layout);
  },
};
