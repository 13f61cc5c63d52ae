/** A campaign's row: finding it and locking it. */
import type { JsonObject } from '../../kinds/kind.js';
import { Refusal } from '../errors.js';
import type { Campaign as CampaignRow, Prisma } from '../store/generated/client.js';
import type { Store, Transaction } from '../store/store.js';
import type { Goal } from './documents.js';
import type { Settings } from './parse.js';

const UUID = /^[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}$/i;

export type Campaign = Omit<CampaignRow, keyof Settings> & Settings;

export function campaignOf(row: CampaignRow): Campaign {
  return { ...row, seed: Number(row.seed), job: row.job as JsonObject, until: row.until as Goal | null };
}

function noSuchCampaign(id: string): Refusal {
  const message = UUID.test(id)
    ? `there is no campaign ${id}`
    : "there is no such campaign: a campaign's id is a UUID";
  return new Refusal('not-found', { field: 'id', message });
}

export async function findCampaign({ db }: Store | { db: Transaction }, id: string): Promise<Campaign> {
  const row = UUID.test(id) ? await db.campaign.findUnique({ where: { id } }) : null;
  if (!row) throw noSuchCampaign(id);
  return campaignOf(row);
}

/** Every change to a campaign is made under this lock, which is taken before that of any job. */
export async function lockCampaign(tx: Transaction, id: string): Promise<Campaign> {
  if (UUID.test(id)) await tx.$executeRaw`SELECT FROM campaigns WHERE id = ${id}::uuid FOR NO KEY UPDATE`;
  return findCampaign({ db: tx }, id);
}

export async function updateCampaign(
  tx: Transaction,
  id: string,
  data: Prisma.CampaignUpdateInput,
): Promise<Campaign> {
  return campaignOf(await tx.campaign.update({ where: { id }, data }));
}

export async function jobIdsOf(tx: Transaction, where: Prisma.JobWhereInput): Promise<string[]> {
  return (await tx.job.findMany({ where, select: { id: true } })).map(({ id }) => id);
}
