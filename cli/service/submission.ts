/** Sending a job or a campaign, with its input files. */
import type { CampaignDocument, ErgodicClient } from '../../src/client/index.js';
import { filesOf, type Job } from '../../src/kinds/job.js';
import { parseCampaign } from '../../src/platform/campaigns/parse.js';
import { openCampaignFiles } from '../job-file/campaign-files.js';
import { openJob } from '../job-file/load.js';
import type { DocumentFile } from '../job-file/read.js';
import { connect } from './connect.js';
import { upload } from './upload.js';

/** A document that has been checked, and whose files are with the service. */
interface Ready<Document> {
  client: ErgodicClient;
  document: Document;
}

export async function readyJob(file: DocumentFile): Promise<Ready<Job>> {
  const { job, inputs } = await openJob(file);
  const client = await connect();
  for (const [field, reference] of filesOf(job)) {
    const source = inputs.get(field);
    if (source) reference.file = await upload(client, source);
  }
  return { client, document: job };
}

export async function readyCampaign(file: DocumentFile): Promise<Ready<CampaignDocument>> {
  await parseCampaign(file.document);
  const inputs = await openCampaignFiles(file);
  const client = await connect();
  const uploaded = new Map<string, string>();
  for (const { place, source, rename } of inputs) {
    const id = uploaded.get(place) ?? (await upload(client, source));
    uploaded.set(place, id);
    rename(id);
  }
  return { client, document: file.document as CampaignDocument };
}
