import type { TableFormat } from '../io/table.js';
import type {
  ChainResource,
  ConfigurationResource,
  EnsembleImportRequest,
  EnsembleObservable,
  EnsembleResource,
  EnsembleSummary,
  ForkRequest,
  ImportRequest,
  ImportResult,
} from '../platform/ensembles/resources.js';
import type { JobResource } from '../platform/jobs/resources.js';
import type { Page } from '../platform/resources.js';
import { type Connection, type Limit, route, withQuery } from './connection.js';
import { type ExportQuery, exportPath } from './exports.js';

/** A value, or a range such as `5.6..5.8` or `..0.15`. */
type Range = number | string;

export interface EnsembleQuery extends Limit {
  /** Such as `16x16x16x32`. */
  lattice?: string;
  boundary?: string;
  action?: string;
  beta?: Range;
  magneticFlux?: Range;
  quarkAction?: string;
  flavours?: Range;
  kappa?: Range;
  csw?: Range;
  twistedMass?: Range;
  mass?: Range;
  imaginaryMu?: Range;
  tag?: string;
  /** Waits for current figures, where they would be `stale`. */
  wait?: boolean;
}

/** `client.ensembles`. */
export class Ensembles {
  constructor(private readonly connection: Connection) {}

  /** Newest first. */
  list(query: EnsembleQuery = {}): Promise<EnsembleResource[]> {
    return this.connection.list('/ensembles', query);
  }

  /** With the average of every observable. `wait` waits for current figures, where they would be `stale`. */
  get(id: string, query: { wait?: boolean } = {}): Promise<EnsembleSummary> {
    return this.connection.get(route`/ensembles/${id}`, query);
  }

  chains(id: string, query: Limit = {}): Promise<ChainResource[]> {
    return this.connection.list(route`/ensembles/${id}/chains`, query);
  }

  configurations(id: string, query: Limit & { chain?: string } = {}): Promise<ConfigurationResource[]> {
    return this.connection.list(route`/ensembles/${id}/configurations`, query);
  }

  configurationFile(id: string, configurationId: number): AsyncGenerator<Uint8Array> {
    return this.connection.bytes(route`/ensembles/${id}/configurations/${configurationId}/file`);
  }

  /** `name` may be a formula. */
  observable(id: string, name: string): Promise<EnsembleObservable> {
    return this.connection.get(route`/ensembles/${id}/observables/${name}`);
  }

  /** One observable's values, as the bytes of a file. */
  observableTable(id: string, name: string, format: TableFormat): AsyncGenerator<Uint8Array> {
    return this.connection.bytes(withQuery(route`/ensembles/${id}/observables/${name}`, { format }));
  }

  /** The measurements of each chain, once, as the bytes of a file. */
  export(id: string, query: ExportQuery): AsyncGenerator<Uint8Array> {
    return this.connection.bytes(exportPath(route`/ensembles/${id}`, query));
  }

  /** Adds uploaded configurations to the ensemble of some physics, which need not exist yet. */
  import(request: EnsembleImportRequest): Promise<ImportResult> {
    return this.connection.post('/ensembles', request);
  }

  importInto(id: string, request: ImportRequest): Promise<ImportResult> {
    return this.connection.post(route`/ensembles/${id}/configurations`, request);
  }

  /** New chains from a stored configuration. */
  async fork(id: string, configurationId: number, request: ForkRequest = {}): Promise<JobResource[]> {
    const path = route`/ensembles/${id}/configurations/${configurationId}/fork`;
    return (await this.connection.post<Page<JobResource>>(path, request)).items;
  }
}
