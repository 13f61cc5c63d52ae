/** Sends a stored file, or one range of it (RFC 9110, section 14). */
import { Readable } from 'node:stream';
import type { FastifyReply, FastifyRequest } from 'fastify';
import { type ByteSource, tailOf } from '../src/io/byte-source.js';
import { InputError } from '../src/io/input-error.js';
import { chunksAhead } from '../src/platform/blobs/blobs.js';
import { openFile } from '../src/platform/blobs/files.js';
import { Refusal } from '../src/platform/errors.js';
import { media } from './openapi.js';

const BYTES = 'application/octet-stream';

export const downloadResponses = {
  200: media(BYTES, 'The file.', {}),
  206: media(BYTES, 'The part that the `Range` header asked for.', {}),
};

/** From `start` up to but without `end`. Undefined for several ranges, or a malformed one: those are ignored. */
function rangeOf(header: string | undefined, size: number): { start: number; end: number } | undefined {
  const [, first, last] = /^bytes=(\d*)-(\d*)$/i.exec(header ?? '') ?? [];
  if (!first) return last ? { start: Math.max(0, size - Number(last)), end: size } : undefined;
  if (!last) return { start: Number(first), end: size };
  if (Number(last) < Number(first)) return undefined;
  return { start: Number(first), end: Math.min(Number(last) + 1, size) };
}

function notFound(error: unknown): never {
  if (!(error instanceof InputError)) throw error;
  throw new Refusal('not-found', { field: 'id', message: error.message });
}

/** The first chunk is read at once, so that a store which is away gives an answer that says so. */
async function streamOf(file: ByteSource, start: number, end: number): Promise<Readable> {
  const upToEnd = {
    ...file,
    size: end,
    read: (offset: number, length: number) => file.read(offset, Math.min(length, end - offset)),
  };
  const chunks = chunksAhead(tailOf(upToEnd, start));
  const first = await chunks.next();
  const stream = Readable.from(chunks, { objectMode: false });
  if (!first.done) stream.push(first.value);
  return stream;
}

export async function sendFile(request: FastifyRequest, reply: FastifyReply, id: string): Promise<Readable> {
  const file = await openFile(request.server.platform, id).catch(notFound);
  const etag = `"${id}"`;
  const isSameFile = (request.headers['if-range'] ?? etag) === etag;
  const range = isSameFile ? rangeOf(request.headers.range, file.size) : undefined;
  if (range && range.start >= file.size) {
    reply.header('content-range', `bytes */${file.size}`);
    throw new Refusal('out-of-range', { field: 'Range', message: `the file has only ${file.size} bytes` });
  }

  const { start, end } = range ?? { start: 0, end: file.size };
  const body = await streamOf(file, start, request.method === 'HEAD' ? start : end);
  if (range) reply.code(206).header('content-range', `bytes ${start}-${end - 1}/${file.size}`);
  reply.type(BYTES).headers({
    etag,
    'accept-ranges': 'bytes',
    'content-length': end - start,
    'x-content-type-options': 'nosniff',
  });
  return body;
}
