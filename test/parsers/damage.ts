/** The ways in which bytes and text get damaged. */
import fc from 'fast-check';

type Edit<T> = (input: T) => T;

/** Counts and offsets at which arithmetic overflows, or an allocation fails. */
const EDGES = [
  0,
  1,
  2,
  3,
  7,
  255,
  256,
  4096,
  65536,
  2 ** 24,
  2 ** 28,
  2 ** 30,
  2 ** 31 - 1,
  2 ** 31,
  2 ** 32 - 1,
];

const WORDS = [
  ...EDGES.map(String),
  ...'-1 -0 0.5 1e9 1e19 1e308 1e999 1e-320 nan inf 9007199254740993 0x10 1,5 1D+02 __proto__ constructor'.split(
    ' ',
  ),
  ...['', ' ', '\n', '\r', '\t', '\0', '\x1b', '\x1a', '\u2028', '\u00a0', '\ufeff', '\ud800', '😀'],
  ...Array.from('"\'\\#%$&*!|;,.:=()[]{}<>-/'),
];

/** A share of the length. Half fall near the start, where headers are. */
const place = fc.tuple(fc.nat(2 ** 30), fc.boolean()).map(
  ([at, isEarly]) =>
    (length: number) =>
      at % (1 + (isEarly ? Math.min(length, 320) : length)),
);

function spliced(bytes: Buffer, at: number, removed: number, added: Uint8Array): Buffer {
  return Buffer.concat([bytes.subarray(0, at), added, bytes.subarray(at + removed)]);
}

const overwritten = (bytes: Buffer, at: number, added: Uint8Array) =>
  spliced(bytes, at, added.length, added).subarray(0, bytes.length);

const storedNumber = fc
  .tuple(
    fc.oneof(
      fc.constantFrom(...EDGES).map((edge) => Uint32Array.of(edge)),
      fc.constantFrom(2n ** 32n, 2n ** 40n, 2n ** 53n, 2n ** 64n - 1n).map((edge) => BigUint64Array.of(edge)),
      fc.constantFrom(NaN, Infinity, -1, 1e308, 5e-324).map((edge) => Float64Array.of(edge)),
    ),
    fc.boolean(),
  )
  .map(([{ buffer }, isSwapped]) => (isSwapped ? Buffer.from(buffer).reverse() : Buffer.from(buffer)));

const byteEdit: fc.Arbitrary<Edit<Buffer>> = fc.oneof(
  place.map((at) => (bytes: Buffer) => bytes.subarray(0, at(bytes.length))),
  fc.tuple(place, fc.uint8Array({ minLength: 1, maxLength: 2 })).map(([at, added]) => {
    return (bytes: Buffer) => overwritten(bytes, at(bytes.length), added);
  }),
  {
    weight: 3,
    arbitrary: fc.tuple(place, storedNumber, fc.constantFrom(1, 4, 4)).map(([at, added, alignment]) => {
      return (bytes: Buffer) => overwritten(bytes, at(bytes.length) & -alignment, added);
    }),
  },
  fc.tuple(place, fc.nat(16), fc.uint8Array()).map(([at, removed, added]) => {
    return (bytes: Buffer) => spliced(bytes, at(bytes.length), removed, added);
  }),
);

/** Works on the pieces into which `pattern` cuts a text. */
function pieceEdit(pattern: RegExp, added: fc.Arbitrary<string>): fc.Arbitrary<Edit<string>> {
  const change = fc.constantFrom('replace', 'replace', 'insert', 'drop', 'copy', 'repeat');
  return fc.tuple(change, place, place, added).map(([how, to, from, word]) => (text) => {
    const pieces = text.match(pattern) ?? [];
    const [at, other = ''] = [to(pieces.length), pieces[from(pieces.length)]];
    const here = pieces[at] ?? '';
    const changed = { replace: word, insert: word + here, drop: '', copy: other, repeat: here.repeat(40) };
    return pieces.toSpliced(at, 1, changed[how]).join('');
  });
}

function textEdit(words: readonly string[]): fc.Arbitrary<Edit<string>> {
  const word = fc.oneof(fc.constantFrom(...WORDS), fc.constantFrom(...words, ...WORDS.slice(0, 20)));
  return fc.oneof(
    { weight: 5, arbitrary: pieceEdit(/[\w.]+|[^]/g, word) },
    { weight: 2, arbitrary: pieceEdit(/.*\n|.+/g, word) },
    place.map((at) => (text: string) => text.slice(0, at(text.length))),
  );
}

/** One to three edits, and now and then something else altogether. */
function edited<T>(input: T, edit: fc.Arbitrary<Edit<T>>, noise: fc.Arbitrary<T>): fc.Arbitrary<T> {
  const edits = fc.array(edit, { minLength: 1, maxLength: 3 });
  const changed = edits.map((all) => all.reduce((result, apply) => apply(result), input));
  return fc.oneof({ weight: 19, arbitrary: changed }, noise);
}

const noiseBytes = fc.uint8Array({ size: 'large' }).map((bytes) => Buffer.from(bytes));

export const damagedBytes = (bytes: Buffer) => edited(bytes, byteEdit, noiseBytes);

/** `words` are the format's own, to be put where they do not belong. */
export function damagedText(text: string, words: readonly string[] = []): fc.Arbitrary<string> {
  return edited(text, textEdit(words), fc.string({ unit: 'binary' }));
}

/** For a file that is text, or begins with it. In Latin-1 the bytes that no edit touches stay as they are. */
export function damagedTextFile(bytes: Buffer, words: readonly string[] = []): fc.Arbitrary<Buffer> {
  const asText = damagedText(bytes.toString('latin1'), words).map((text) => Buffer.from(text, 'latin1'));
  return fc.oneof({ weight: 2, arbitrary: asText }, damagedBytes(bytes));
}
