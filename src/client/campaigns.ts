import type { TableFormat } from '../io/table.js';
import type {
  Addition,
  CampaignDocument,
  CampaignResource,
  DryRunResource,
  Extension,
  ResultsResource,
} from '../platform/campaigns/resources.js';
import type { WorkFilter } from '../platform/resources.js';
import { type Connection, type Limit, route, withQuery } from './connection.js';
import { type ExportQuery, exportPath } from './exports.js';
import { persisting } from './following.js';
import { pause } from './pause.js';

const FIRST_PAUSE_MS = 100;
const LONGEST_PAUSE_MS = 2000;

export interface CampaignQuery extends WorkFilter, Limit {}

/** `client.campaigns`. */
export class Campaigns {
  constructor(private readonly connection: Connection) {}

  submit(document: CampaignDocument, options: { idempotencyKey?: string } = {}): Promise<CampaignResource> {
    return this.connection.post('/campaigns', document, options.idempotencyKey);
  }

  /** The jobs that it would make, and their memory. Nothing is stored. */
  dryRun(document: CampaignDocument): Promise<DryRunResource> {
    return this.connection.post('/campaigns?dryRun=true', document);
  }

  get(id: string): Promise<CampaignResource> {
    return this.connection.get(route`/campaigns/${id}`);
  }

  /** Newest first. */
  list(query: CampaignQuery = {}): Promise<CampaignResource[]> {
    return this.connection.list('/campaigns', query);
  }

  /** One item for every point. `observable` may be a formula, or a path into the jobs' `result`. */
  async results(id: string, observable?: string): Promise<ResultsResource> {
    const path = route`/campaigns/${id}/results`;
    const results = await this.connection.get<ResultsResource>(path, { observable });
    while (results.next !== null) {
      const page = await this.connection.get<ResultsResource>(path, { observable, cursor: results.next });
      results.items.push(...page.items);
      results.next = page.next;
    }
    return results;
  }

  /** The results as the bytes of a file. */
  resultsTable(id: string, format: TableFormat, observable?: string): AsyncGenerator<Uint8Array> {
    return this.connection.bytes(withQuery(route`/campaigns/${id}/results`, { observable, format }));
  }

  /** Every measurement with its point's parameters, as the bytes of a file. */
  export(id: string, query: ExportQuery): AsyncGenerator<Uint8Array> {
    return this.connection.bytes(exportPath(route`/campaigns/${id}`, query));
  }

  pause(id: string): Promise<CampaignResource> {
    return this.connection.post(route`/campaigns/${id}/pause`);
  }

  resume(id: string): Promise<CampaignResource> {
    return this.connection.post(route`/campaigns/${id}/resume`);
  }

  cancel(id: string): Promise<CampaignResource> {
    return this.connection.post(route`/campaigns/${id}/cancel`);
  }

  retry(id: string): Promise<CampaignResource> {
    return this.connection.post(route`/campaigns/${id}/retry`);
  }

  /** Adds points, or replicas. */
  add(id: string, addition: Addition): Promise<CampaignResource> {
    return this.connection.post(route`/campaigns/${id}/points`, addition);
  }

  /** Changes the goal or the cap, or makes every chain longer. */
  extend(id: string, extension: Extension): Promise<CampaignResource> {
    return this.connection.post(route`/campaigns/${id}/extend`, extension);
  }

  /** With its jobs, and all that they stored. */
  delete(id: string): Promise<void> {
    return this.connection.delete(route`/campaigns/${id}`);
  }

  /** The campaign every two seconds or sooner, until it has ended. An abort throws the signal's reason. */
  watch(id: string, signal?: AbortSignal): AsyncGenerator<CampaignResource> {
    return persisting(() => this.poll(id, signal), signal);
  }

  /** The campaign as it ended: completed, failed or cancelled. */
  async wait(id: string, signal?: AbortSignal): Promise<CampaignResource> {
    let last;
    for await (last of this.watch(id, signal));
    return last as CampaignResource;
  }

  private async *poll(id: string, signal?: AbortSignal): AsyncGenerator<CampaignResource> {
    for (let wait = FIRST_PAUSE_MS; ; wait = Math.min(1.2 * wait, LONGEST_PAUSE_MS)) {
      const campaign = await this.connection.json<CampaignResource>(route`/campaigns/${id}`, { signal });
      yield campaign;
      if (campaign.finishedAt !== null) return;
      await pause(wait, signal);
    }
  }
}
