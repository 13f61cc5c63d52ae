/** What the service shows of a stored file. */
import Type, { type Static } from 'typebox';

/** A file's id is the SHA-256 of its content. */
export function isFileId(text: string): boolean {
  return /^[0-9a-f]{64}$/.test(text);
}

export const fileSchema = Type.Object({
  id: Type.String({ description: 'Names the file in a job, and in `/v1/files/{id}`.' }),
  bytes: Type.Integer(),
  sha256: Type.String(),
});
export type FileResource = Static<typeof fileSchema>;
