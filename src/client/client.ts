/** The typed client of the REST API. Of the service it imports only types. */
import type { PhaseTiming } from '../compute/description.js';
import { type ByteSource, chunksOf } from '../io/byte-source.js';
import type { TableFormat } from '../io/table.js';
import type { AnalysisRequest, AnalysisResource } from '../platform/analysis/resources.js';
import type { JobForkRequest } from '../platform/ensembles/resources.js';
import type { Identity } from '../platform/exports/resources.js';
import type { FileResource } from '../platform/blobs/resources.js';
import type {
  JobEvent,
  JobFilter,
  JobResource,
  LogResource,
  ObservableResource,
  OutputResource,
  SeriesResource,
} from '../platform/jobs/resources.js';
import type { KindResource, Page } from '../platform/resources.js';
import type { RunnerResource } from '../platform/runner-resources.js';
import { Campaigns } from './campaigns.js';
import { type ClientOptions, Connection, type Limit, route, withQuery } from './connection.js';
import { Ensembles } from './ensembles.js';
import { type ExportQuery, exportPath } from './exports.js';
import { jobEvents } from './following.js';
import { Tokens } from './tokens.js';

export interface JobQuery extends JobFilter, Limit {}

/** Jobs and files are its own methods; campaigns, ensembles and tokens have theirs under those names. */
export class ErgodicClient {
  readonly url: string;
  readonly campaigns: Campaigns;
  readonly ensembles: Ensembles;
  readonly tokens: Tokens;
  private readonly connection: Connection;

  constructor(options: ClientOptions) {
    this.connection = new Connection(options);
    this.url = this.connection.url;
    this.campaigns = new Campaigns(this.connection);
    this.ensembles = new Ensembles(this.connection);
    this.tokens = new Tokens(this.connection);
  }

  /** A file's stream, such as `createReadStream(path)`, is sent without being held in memory. */
  upload(content: Uint8Array | AsyncIterable<Uint8Array> | ByteSource): Promise<FileResource> {
    const isBody = content instanceof Uint8Array || Symbol.asyncIterator in content;
    return this.connection.json('/files', {
      method: 'POST',
      headers: { 'content-type': 'application/octet-stream' },
      body: isBody ? content : () => chunksOf(content),
      duplex: 'half',
      // To be able to follow a redirect, fetch would keep a copy of the whole body.
      redirect: 'error',
    });
  }

  download(fileId: string): AsyncGenerator<Uint8Array> {
    return this.connection.bytes(route`/files/${fileId}`);
  }

  submit(document: unknown, options: { idempotencyKey?: string } = {}): Promise<JobResource> {
    return this.connection.post('/jobs', document, options.idempotencyKey);
  }

  job(id: string): Promise<JobResource> {
    return this.connection.get(route`/jobs/${id}`);
  }

  /** Newest first. */
  jobs(query: JobQuery = {}): Promise<JobResource[]> {
    return this.connection.list('/jobs', query);
  }

  cancel(id: string): Promise<JobResource> {
    return this.connection.post(route`/jobs/${id}/cancel`);
  }

  pause(id: string): Promise<JobResource> {
    return this.connection.post(route`/jobs/${id}/pause`);
  }

  /** `ranks` replaces the job's own, here and in `retry`. */
  resume(id: string, change: { ranks?: number } = {}): Promise<JobResource> {
    return this.connection.post(route`/jobs/${id}/resume`, change);
  }

  retry(id: string, change: { ranks?: number } = {}): Promise<JobResource> {
    return this.connection.post(route`/jobs/${id}/retry`, change);
  }

  extend(id: string, trajectories: number): Promise<JobResource> {
    return this.connection.post(route`/jobs/${id}/extend`, { trajectories });
  }

  /** New chains from a configuration that the job saved. */
  async fork(id: string, request: JobForkRequest = {}): Promise<JobResource[]> {
    return (await this.connection.post<Page<JobResource>>(route`/jobs/${id}/fork`, request)).items;
  }

  /** With all that it stored. */
  delete(id: string): Promise<void> {
    return this.connection.delete(route`/jobs/${id}`);
  }

  observables(id: string): Promise<ObservableResource[]> {
    return this.connection.list(route`/jobs/${id}/observables`);
  }

  /** `name` may be a formula. With `after`, only the values past that step are returned. */
  observable(id: string, name: string, query: { after?: number } = {}): Promise<SeriesResource> {
    return this.connection.get(route`/jobs/${id}/observables/${name}`, query);
  }

  /** One observable's values, as the bytes of a file. */
  observableTable(id: string, name: string, format: TableFormat): AsyncGenerator<Uint8Array> {
    return this.connection.bytes(withQuery(route`/jobs/${id}/observables/${name}`, { format }));
  }

  /** The job's measurements, as the bytes of a file. */
  export(id: string, query: ExportQuery): AsyncGenerator<Uint8Array> {
    return this.connection.bytes(exportPath(route`/jobs/${id}`, query));
  }

  /** The measurements of every job, with each chain once. */
  exportAll(query: ExportQuery & { kind?: string; tag?: string }): AsyncGenerator<Uint8Array> {
    return this.connection.bytes(exportPath('', query));
  }

  timings(id: string): Promise<PhaseTiming[]> {
    return this.connection.list(route`/jobs/${id}/timings`);
  }

  files(id: string): Promise<OutputResource[]> {
    return this.connection.list(route`/jobs/${id}/files`);
  }

  /** One of the job's files, by its name. */
  file(id: string, name: string): AsyncGenerator<Uint8Array> {
    return this.connection.bytes(route`/jobs/${id}/files/${name}`);
  }

  logs(id: string): Promise<LogResource[]> {
    return this.connection.list(route`/jobs/${id}/logs`);
  }

  /**
   * The job's events from its first step on. The last is the `state` in which it ended.
   * A broken connection is taken up again where it broke. An abort throws the signal's reason.
   */
  events(id: string, signal?: AbortSignal): AsyncGenerator<JobEvent> {
    return jobEvents(this.connection, id, signal);
  }

  /** The job as it ended: completed, failed or cancelled. */
  async wait(id: string, signal?: AbortSignal): Promise<JobResource> {
    let last;
    for await (last of this.events(id, signal));
    return last?.data as JobResource;
  }

  /** A formula, an integral or a fit across points, or reweighting. Nothing is stored. */
  analyse(request: AnalysisRequest): Promise<AnalysisResource> {
    return this.connection.post('/analyses', request);
  }

  /** Up to ten things whose ids begin with these digits. */
  identify(prefix: string): Promise<Identity[]> {
    return this.connection.list(route`/ids/${prefix}`);
  }

  kinds(): Promise<KindResource[]> {
    return this.connection.list('/kinds');
  }

  runners(): Promise<RunnerResource[]> {
    return this.connection.list('/runners');
  }
}
