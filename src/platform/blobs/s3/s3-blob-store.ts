/** Blobs as objects: PREFIX/blobs/ID. One that is longer than a part goes up as a multipart upload. */
import { type Entry, isBlobId, type OutsideStore, StorageError } from '../blob-store.js';
import { type Part, sendInParts } from '../chunks.js';
import type { S3Connection } from './connection.js';
import { elementsOf, textOf } from './xml.js';

/** The least that S3 takes. */
const PART_BYTES = 5 * 2 ** 20;
/** S3 takes 10,000 parts, and the length is not known beforehand. Parts that grow this often reach 680 GB. */
const PARTS_OF_ONE_SIZE = 400;
const PARTS_AT_ONCE = 2;

async function abortUpload(s3: S3Connection, key: string, uploadId: string): Promise<void> {
  await s3({ method: 'DELETE', key, query: { uploadId }, expected: ['NoSuchUpload'] });
}

async function beginUpload(s3: S3Connection, key: string): Promise<string> {
  const { body } = await s3({ method: 'POST', key, query: { uploads: '' } });
  return textOf(body.toString(), 'UploadId') ?? '';
}

async function completeUpload(
  s3: S3Connection,
  key: string,
  uploadId: string,
  etags: string[],
): Promise<void> {
  const parts = etags.map(
    (etag, index) => `<Part><PartNumber>${index + 1}</PartNumber><ETag>${etag}</ETag></Part>`,
  );
  const body = Buffer.from(`<CompleteMultipartUpload>${parts.join('')}</CompleteMultipartUpload>`);
  const answer = await s3({ method: 'POST', key, query: { uploadId }, body, expected: ['NoSuchUpload'] });
  if (answer.body.includes('CompleteMultipartUploadResult')) return;
  // An earlier attempt may have got through, and lost only its answer.
  const { code } = await s3({ method: 'HEAD', key, expected: ['404'] });
  if (code) throw new StorageError('unreachable', `the S3 server dropped the upload of ${key}`);
}

async function writeObject(s3: S3Connection, key: string, content: AsyncIterable<Uint8Array>): Promise<void> {
  let upload: Promise<string> | undefined;
  const etags: string[] = [];

  async function send({ index, bytes: body, isLast }: Part): Promise<void> {
    if (index === 0 && isLast) {
      await s3({ method: 'PUT', key, body });
      return;
    }
    const uploadId = await (upload ??= beginUpload(s3, key));
    const { headers } = await s3({
      method: 'PUT',
      key,
      query: { partNumber: `${index + 1}`, uploadId },
      body,
    });
    etags[index] = headers.etag ?? '';
    if (isLast) await completeUpload(s3, key, uploadId, etags);
  }

  const sizeOf = (index: number) => PART_BYTES * (1 + Math.floor(index / PARTS_OF_ONE_SIZE));
  try {
    await sendInParts(content, { sizeOf, atOnce: PARTS_AT_ONCE, send });
  } catch (error) {
    // If this fails too, `list` finds the upload.
    await upload?.then((uploadId) => abortUpload(s3, key, uploadId)).catch(() => undefined);
    throw error;
  }
}

/** `markers` maps each parameter that asks for the next page to the element that gives its value. */
async function* listed(
  s3: S3Connection,
  first: Record<string, string>,
  element: string,
  markers: Record<string, string>,
): AsyncGenerator<string> {
  for (let query = first; ;) {
    const page = (await s3({ method: 'GET', query })).body.toString();
    yield* elementsOf(page, element);
    if (textOf(page, 'IsTruncated') !== 'true') return;
    const next = Object.entries(markers).map(([name, source]) => [name, textOf(page, source) ?? ''] as const);
    if (next.every(([name, value]) => value === (query[name] ?? ''))) return;
    query = { ...first, ...Object.fromEntries(next) };
  }
}

export function s3BlobStore(s3: S3Connection, root: string, pageSize = 1000): OutsideStore {
  const prefix = `${root}blobs/`;
  const marker = `${root}store.json`;

  async function remove(id: string): Promise<void> {
    await s3({ method: 'DELETE', key: prefix + id, expected: ['NoSuchKey'] });
  }

  function idIn(item: string): string | undefined {
    const key = textOf(item, 'Key') ?? '';
    const id = key.slice(prefix.length);
    return key.startsWith(prefix) && isBlobId(id) ? id : undefined;
  }

  async function* list(): AsyncGenerator<Entry> {
    const nextObjects = { 'continuation-token': 'NextContinuationToken' };
    for await (const item of listed(
      s3,
      { 'list-type': '2', prefix, 'max-keys': `${pageSize}` },
      'Contents',
      nextObjects,
    )) {
      const id = idIn(item);
      if (id) yield { id, modifiedAt: new Date(textOf(item, 'LastModified') ?? 0), remove: () => remove(id) };
    }
    const nextUploads = { 'key-marker': 'NextKeyMarker', 'upload-id-marker': 'NextUploadIdMarker' };
    for await (const item of listed(
      s3,
      { uploads: '', prefix, 'max-uploads': `${pageSize}` },
      'Upload',
      nextUploads,
    )) {
      const id = idIn(item);
      if (!id) continue;
      const abort = () => abortUpload(s3, prefix + id, textOf(item, 'UploadId') ?? '');
      yield { id, modifiedAt: new Date(textOf(item, 'Initiated') ?? 0), remove: abort };
    }
  }

  return {
    list,
    remove,
    write: (id, content) => writeObject(s3, prefix + id, content),
    async read(id, offset, length) {
      if (length === 0) return new Uint8Array();
      const expected = ['NoSuchKey', 'InvalidRange', '416'];
      const { code, body } = await s3({
        method: 'GET',
        key: prefix + id,
        range: { offset, length },
        expected,
      });
      // A Buffer's `slice` is no copy, as readers expect it to be.
      return code ? new Uint8Array() : new Uint8Array(body.buffer, 0, body.length);
    },
    async readMarker() {
      const { code, body } = await s3({ method: 'GET', key: marker, expected: ['NoSuchKey'] });
      return code ? undefined : body.toString();
    },
    async writeMarker(text) {
      await s3({ method: 'PUT', key: marker, body: Buffer.from(text) });
    },
  };
}
