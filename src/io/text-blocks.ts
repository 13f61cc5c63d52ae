/** A text file of any size, in blocks of whole lines. It may be gzipped, and in UTF-8 or UTF-16. */
import { pipeline, Readable } from 'node:stream';
import { createGunzip } from 'node:zlib';
import { type ByteSource, chunksOf } from './byte-source.js';
import { refuseCompressed } from './compressed.js';
import { InputError } from './input-error.js';
import { pacer } from './pace.js';

/** A block is parsed without a pause, and its lines are all held at once. */
const BLOCK_BYTES = 2 ** 16;
const LONGEST_LINE = 2 ** 20;

/** Deflate reaches 1032 to 1, so a small upload could stand for a text that takes hours to read. */
const ALWAYS_UNPACKED_BYTES = 2 ** 26;
const GREATEST_RATIO = 200;

async function isGzipped(source: ByteSource): Promise<boolean> {
  const [first, second] = await source.read(0, 2);
  return first === 0x1f && second === 0x8b;
}

/** The most text that the file can give, against which to judge what its header claims. */
export async function mostTextBytes(source: ByteSource): Promise<number> {
  if (!(await isGzipped(source))) return source.size;
  return Math.max(ALWAYS_UNPACKED_BYTES, GREATEST_RATIO * source.size);
}

async function* gunzipped(source: ByteSource): AsyncGenerator<Uint8Array> {
  let room = await mostTextBytes(source);
  const packed = Readable.from(chunksOf(source), { highWaterMark: 1 });
  try {
    // The pipeline hands its errors to whoever reads from its end.
    const pieces = pipeline(packed, createGunzip({ chunkSize: 2 ** 20 }), () => undefined);
    for await (const piece of pieces as AsyncIterable<Buffer>) {
      room -= piece.length;
      if (room < 0) {
        throw new InputError(
          `${source.name} unpacks to over ${GREATEST_RATIO} times its size: unpack it first`,
        );
      }
      yield piece;
    }
  } catch (error) {
    const { code, message } = error as NodeJS.ErrnoException;
    throw code?.startsWith('Z_')
      ? new InputError(`${source.name} is a damaged gzip file: ${message}`)
      : error;
  }
}

async function* piecesOf(source: ByteSource): AsyncGenerator<Uint8Array> {
  const isPacked = await isGzipped(source);
  if (!isPacked) await refuseCompressed(source);
  for await (const chunk of isPacked ? gunzipped(source) : chunksOf(source)) {
    for (let at = 0; at < chunk.length; at += BLOCK_BYTES) yield chunk.subarray(at, at + BLOCK_BYTES);
  }
}

function decoderFor([first]: Uint8Array) {
  return new TextDecoder(first === 0xff ? 'utf-16le' : first === 0xfe ? 'utf-16be' : 'utf-8');
}

/** Each block ends with a line's end, and never between the two characters of a CRLF. */
export async function* textBlocksOf(source: ByteSource): AsyncGenerator<string> {
  const pace = pacer();
  let decoder;
  let rest = '';
  for await (const piece of piecesOf(source)) {
    decoder ??= decoderFor(piece);
    const text = rest + decoder.decode(piece, { stream: true });
    if (text.length > LONGEST_LINE && !/[\r\n]/.test(text.slice(0, LONGEST_LINE + 1))) {
      throw new InputError(
        `${source.name} is not a text file: it has a line of over ${LONGEST_LINE} characters`,
      );
    }
    const end = 1 + Math.max(text.lastIndexOf('\n'), text.lastIndexOf('\r', text.length - 2));
    rest = text.slice(end);
    yield text.slice(0, end);
    await pace();
  }
  if (rest) yield `${rest}\n`;
}
