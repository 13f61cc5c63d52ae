import { createHash } from 'node:crypto';
import fc from 'fast-check';
import { expect, it } from 'vitest';
import { canonicalHash, exactJson } from '../../src/io/json.js';

it('writes JSON that reads back as the same value, with the sign of zero', () => {
  fc.assert(
    fc.property(fc.jsonValue(), (value) => {
      expect(JSON.parse(exactJson([value, -0]))).toEqual([value, -0]);
    }),
    { seed: 1 },
  );
});

it('writes non-finite numbers as null, and leaves out absent members', () => {
  expect(exactJson({ values: [NaN, -Infinity], absent: undefined })).toBe('{"values":[null,null]}');
});

it('hashes canonical JSON, whatever the order of the keys', () => {
  const expected = createHash('sha256').update('{"10":0,"9":[2,1],"a":{"b":1e-7,"c":"x"}}').digest('hex');
  expect(canonicalHash({ a: { c: 'x', b: 1e-7 }, 9: [2, 1], 10: -0 })).toBe(expected);
});
