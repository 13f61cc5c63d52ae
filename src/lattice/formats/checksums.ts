/** The checksums of the NERSC, MILC and SciDAC formats, taken a piece at a time. */
import { crc32 } from 'node:zlib';

export interface Checksum {
  /** Takes the next whole sites: their bytes as stored, and the same in the host's byte order. */
  add(stored: Uint8Array, native: Uint32Array): void;
  sums(): number[];
}

export function hexadecimal(...sums: number[]): string {
  return sums.map((sum) => sum.toString(16).padStart(8, '0')).join(' ');
}

/** A 32-bit sum as writers print it: in either case, with or without `0x` and leading zeros. */
export function parseSum(text: string): number | undefined {
  return /^(0x)?0*[\da-f]{1,8}$/i.test(text) ? Number.parseInt(text, 16) : undefined;
}

/** The sum of all 32-bit words. */
export function nerscChecksum(): Checksum {
  let total = 0;
  return {
    add(_, native) {
      let sum = total | 0;
      for (let i = 0; i < native.length; i++) sum = (sum + (native[i] as number)) | 0;
      total = sum >>> 0;
    },
    sums: () => [total],
  };
}

/** The XOR of all 32-bit words, word n rotated left by n mod 29, and again by n mod 31. */
export function milcChecksum(): Checksum {
  let count = 0;
  let sum29 = 0;
  let sum31 = 0;
  return {
    add(_, native) {
      sum29 ^= rotatedXor(native, count, 29);
      sum31 ^= rotatedXor(native, count, 31);
      count += native.length;
    },
    sums: () => [sum29 >>> 0, sum31 >>> 0],
  };
}

/** MILC's checksum, taken over the CRC-32 of each site. */
export function scidacChecksum(siteBytes: number): Checksum {
  const rotated = milcChecksum();
  return {
    add(stored) {
      const crcs = new Uint32Array(stored.length / siteBytes);
      for (let site = 0; site < crcs.length; site++) {
        crcs[site] = crc32(stored.subarray(site * siteBytes, (site + 1) * siteBytes));
      }
      rotated.add(stored, crcs);
    },
    sums: () => rotated.sums(),
  };
}

function rotatedXor(words: Uint32Array, firstIndex: number, period: number): number {
  let sum = 0;
  let shift = (firstIndex % period) | 0;
  for (let i = 0; i < words.length; i++) {
    const word = words[i] as number;
    sum ^= (word << shift) | (word >>> (32 - shift));
    if (++shift === period) shift = 0;
  }
  return sum;
}
