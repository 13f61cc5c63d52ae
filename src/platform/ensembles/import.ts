/** Configurations that were made elsewhere. An import is stored whole or not at all. */
import { blaming, InputError } from '../../io/input-error.js';
import { canonicalHash } from '../../io/json.js';
import { type Job, parseJob } from '../../kinds/job.js';
import { KINDS } from '../../kinds/registry.js';
import { claimImportedChain } from '../access/owners.js';
import type { Caller } from '../access/roles.js';
import { openFile } from '../blobs/files.js';
import type { Store, Transaction } from '../store/store.js';
import { joinEnsembles } from './membership.js';
import type { EnsembleImportRequest, ImportRequest, ImportResult } from './resources.js';
import { chainTraits, findEnsemble, plainChain } from './rows.js';

const CHAIN_KINDS = KINDS.filter(({ chain }) => chain).map(({ name }) => name);

export async function importEnsemble(
  store: Store,
  request: EnsembleImportRequest,
  caller: Caller,
): Promise<ImportResult> {
  const { kind = CHAIN_KINDS[0] ?? '', spec } = request;
  if (!CHAIN_KINDS.includes(kind))
    throw new InputError([{ field: 'kind', message: `must be a kind of chain: ${CHAIN_KINDS.join(', ')}` }]);
  return importFor(store, parseJob({ kind, spec }), request, caller);
}

export async function importInto(
  store: Store,
  ensembleId: string,
  request: ImportRequest,
  caller: Caller,
): Promise<ImportResult> {
  return importFor(store, plainChain(await findEnsemble(store, ensembleId)), request, caller);
}

async function importFor(
  store: Store,
  physics: Job,
  request: ImportRequest,
  caller: Caller,
): Promise<ImportResult> {
  const { configurations, chain: importedAs = 'imported', tags = [] } = request;
  const traits = chainTraits(physics.kind);
  for (const [index, { file }] of configurations.entries())
    await blaming(`configurations.${index}.file`, async () =>
      traits.verify(physics.spec, await openFile(store, file)),
    );

  return store.db.$transaction(async (tx) => {
    const ensembleId = (await joinEnsembles(tx, [physics]))[0]?.ensembleId as string;
    const chainId = canonicalHash({ ensemble: ensembleId, importedAs });
    // This also locks the ensemble, so that imports into it come one after another.
    await tx.$executeRaw`
      UPDATE ensembles SET tags = ARRAY(SELECT DISTINCT unnest(tags || ${tags}::text[])) WHERE id = ${ensembleId}`;
    const places = await placesOf(tx, { ensembleId, chainId }, configurations);
    if (places.length > 0) await claimImportedChain(tx, caller, chainId);
    await tx.configuration.createMany({
      data: places.map((place) => ({ ...place, ensembleId, chainId, importedAs })),
    });
    await tx.ensembleChange.createMany({ data: { ensembleId } });
    return { ensembleId, chainId, imported: places.length, skipped: configurations.length - places.length };
  });
}

/** The steps of the files that the ensemble lacks. */
async function placesOf(
  tx: Transaction,
  { ensembleId, chainId }: { ensembleId: string; chainId: string },
  configurations: ImportRequest['configurations'],
): Promise<{ fileId: string; step: number }[]> {
  const stored = await tx.configuration.findMany({
    where: { ensembleId, OR: [{ chainId }, { fileId: { in: configurations.map(({ file }) => file) } }] },
  });
  const files = new Set(stored.map(({ fileId }) => fileId));
  const steps = new Set(stored.filter((row) => row.chainId === chainId).map(({ step }) => step));
  let last = [...steps].reduce((a, b) => Math.max(a, b), 0);
  return configurations.flatMap(({ file, step = last + 1 }, index) => {
    if (files.has(file)) return [];
    if (steps.has(step)) {
      const message = `the chain has another configuration at step ${step}; give these a \`chain\` of their own`;
      throw new InputError([{ field: `configurations.${index}.step`, message }]);
    }
    files.add(file);
    steps.add(step);
    last = Math.max(last, step);
    return { fileId: file, step };
  });
}
