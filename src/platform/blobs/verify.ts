/** Checks every stored byte against its hash, and the references that lead to it. It changes nothing. */
import { digestOf } from '../../io/durable.js';
import { Prisma } from '../store/generated/client.js';
import type { Store } from '../store/store.js';
import { blobSource, DamagedBlobError } from './blob-source.js';
import { StorageError } from './blob-store.js';
import { forEachAtOnce } from './chunks.js';
import {
  BLOBS_AT_ONCE,
  contentOf,
  isStillOwned,
  type OwnedBlob,
  ownedBlobs,
  OWNERS,
  titleOf,
  wrongHash,
} from './owned.js';

interface Touched {
  jobs: string[];
  ensembles: string[];
}

export interface Finding extends Touched {
  problem: 'missing' | 'corrupt' | 'unreachable' | 'reference';
  message: string;
  file?: string;
}

export interface Verdict {
  files: number;
  checkpoints: number;
  bytes: number;
  findings: Finding[];
}

interface VerifyOptions {
  /** Reads only the last byte of each, which finds what is missing or cut short. */
  quick?: boolean | undefined;
  progress?: (verdict: Verdict) => void;
}

/** Each gives `message`, `job` and `ensemble`. Foreign keys rule out some, unless they were switched off. */
const BROKEN_REFERENCES = [
  Prisma.sql`
    SELECT 'the blob of ' || coalesce('a checkpoint of job ' || job_id, 'file ' || sha256) ||
      CASE WHEN blobs.id IS NULL THEN ' has no record' ELSE ' is marked for deletion' END, job_id, NULL
    FROM ${OWNERS} LEFT JOIN blobs ON blobs.id = blob_id WHERE blobs.id IS NULL OR expires_at IS NOT NULL`,
  Prisma.sql`
    SELECT 'file ' || file_id || ' is used, but has no record', job_id, ensemble_id FROM (
      SELECT file_id, job_id, NULL AS ensemble_id FROM job_inputs
      UNION ALL SELECT file_id, job_id, NULL FROM job_outputs
      UNION ALL SELECT file_id, job_id, ensemble_id FROM configurations) AS uses
    WHERE NOT EXISTS (SELECT FROM files WHERE id = file_id)`,
  Prisma.sql`
    SELECT 'job ' || id || ' would go on from step ' || checkpoint_step || ', but has no checkpoint there', id, ensemble_id
    FROM jobs WHERE checkpoint_step IS NOT NULL AND (state <> 'completed' OR chain_id IS NOT NULL)
      AND NOT EXISTS (SELECT FROM checkpoints WHERE job_id = jobs.id AND step = checkpoint_step)`,
  Prisma.sql`
    SELECT 'the configuration of job ' || job_id || ' at step ' || step || ' is not among its files', job_id, ensemble_id
    FROM configurations AS own WHERE job_id IS NOT NULL
      AND NOT EXISTS (SELECT FROM job_outputs WHERE job_id = own.job_id AND file_id = own.file_id)`,
];

async function brokenReferences({ db }: Store): Promise<Finding[]> {
  const findings: Finding[] = [];
  for (const query of BROKEN_REFERENCES) {
    const rows = await db.$queryRaw<({ message: string } & Touched)[]>`
      SELECT message, array_remove(array_agg(DISTINCT job::text), NULL) AS jobs,
        array_remove(array_agg(DISTINCT ensemble::text), NULL) AS ensembles
      FROM (${query}) AS broken (message, job, ensemble) GROUP BY message`;
    findings.push(...rows.map((row) => ({ problem: 'reference' as const, ...row })));
  }
  return findings;
}

/** `where` is a condition on `blobs`. An ensemble is touched through a configuration, or the checkpoint of a chain. */
async function touchedBy({ db }: Store, where: Prisma.Sql): Promise<Touched> {
  const [touched] = await db.$queryRaw<[Touched]>`
    WITH hit AS (SELECT id FROM blobs WHERE ${where}),
      file AS (SELECT id FROM files WHERE blob_id IN (TABLE hit)),
      saver AS (SELECT job_id FROM checkpoints WHERE blob_id IN (TABLE hit))
    SELECT ARRAY(
        SELECT job_id::text FROM saver
        UNION SELECT job_id::text FROM job_inputs WHERE file_id IN (TABLE file)
        UNION SELECT job_id::text FROM job_outputs WHERE file_id IN (TABLE file) ORDER BY 1) AS jobs,
      ARRAY(
        SELECT ensemble_id FROM configurations WHERE file_id IN (TABLE file)
        UNION SELECT ensemble_id FROM jobs WHERE id IN (TABLE saver) AND ensemble_id IS NOT NULL ORDER BY 1) AS ensembles`;
  return touched;
}

async function faultOf(
  store: Store,
  blob: OwnedBlob,
  quick: boolean,
): Promise<Omit<Finding, keyof Touched> | undefined> {
  try {
    if (quick) await blobSource(store, titleOf(blob), blob).read(Math.max(0, Number(blob.bytes) - 1), 1);
    if (quick || (await digestOf(contentOf(store, blob))).sha256 === blob.sha256) return undefined;
    return { problem: 'corrupt', message: wrongHash(blob).message };
  } catch (error) {
    if (error instanceof DamagedBlobError) return { problem: 'missing', message: error.message };
    if (error instanceof StorageError) return { problem: 'unreachable', message: error.message };
    throw error;
  }
}

export async function verifyStore(
  store: Store,
  { quick = false, progress }: VerifyOptions = {},
): Promise<Verdict> {
  const verdict: Verdict = { files: 0, checkpoints: 0, bytes: 0, findings: await brokenReferences(store) };
  const away = new Set<string>();

  await forEachAtOnce(ownedBlobs(store), BLOBS_AT_ONCE, async (blob) => {
    const { storeName, blobId } = blob;
    if (away.has(storeName)) return;
    const fault = await faultOf(store, blob, quick);
    // A store that is away is told once, and not for each of its blobs.
    if (fault?.problem === 'unreachable' && (await store.blobs.isAway(storeName))) {
      if (away.has(storeName)) return;
      away.add(storeName);
      const touched = await touchedBy(store, Prisma.sql`store = ${storeName}`);
      verdict.findings.push({ ...fault, ...touched });
      return;
    }
    if (fault && (await isStillOwned(store, blob))) {
      const touched = await touchedBy(store, Prisma.sql`id = ${blobId}::uuid`);
      verdict.findings.push({ ...fault, ...(blob.jobId === null && { file: blob.sha256 }), ...touched });
    }
    verdict[blob.jobId === null ? 'files' : 'checkpoints']++;
    verdict.bytes += Number(blob.bytes);
    progress?.(verdict);
  });
  return verdict;
}
