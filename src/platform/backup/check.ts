/** Whether a snapshot could be restored. This needs no database. */
import { sha256OfFile } from '../../io/durable.js';
import { forEachAtOnce } from '../blobs/chunks.js';
import { BLOBS_AT_ONCE, titleOf } from '../blobs/owned.js';
import type { Finding, Verdict } from '../blobs/verify.js';
import { contentsOf, damagedTables, hasObject, objectPath, type Snapshot } from './archive.js';

/** `quick` goes by the objects' sizes alone. */
export async function checkSnapshot(snapshot: Snapshot, quick = false): Promise<Verdict> {
  const { archive, manifest } = snapshot;
  const verdict: Verdict = { files: 0, checkpoints: 0, bytes: 0, findings: [] };
  function found(problem: Finding['problem'], message: string, jobId: string | null = null): void {
    verdict.findings.push({ problem, message, jobs: jobId === null ? [] : [jobId], ensembles: [] });
  }

  for (const path of await damagedTables(snapshot)) found('corrupt', `${path} is missing or damaged`);
  if (verdict.findings.length > 0) return verdict;

  await forEachAtOnce(contentsOf(snapshot.path), BLOBS_AT_ONCE, async (blob) => {
    const path = objectPath(archive, blob.sha256);
    if (!(await hasObject(archive, blob))) {
      const cause = manifest.lost.includes(blob.sha256)
        ? 'was already damaged when the backup was taken'
        : `is missing or cut short at ${path}`;
      found('missing', `${titleOf(blob)} ${cause}`, blob.jobId);
    } else if (!quick && (await sha256OfFile(path)) !== blob.sha256) {
      found('corrupt', `${titleOf(blob)} has a wrong SHA-256. Delete ${path}, and back up again`, blob.jobId);
    }
    verdict[blob.jobId === null ? 'files' : 'checkpoints']++;
    verdict.bytes += Number(blob.bytes);
  });
  return verdict;
}
