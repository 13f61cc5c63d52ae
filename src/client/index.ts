/** `ergodic/client`: all that the package promises to programs. */
export { InputError, type Problem } from '../io/input-error.js';
export { ErgodicClient, type JobQuery } from './client.js';
export { type ClientOptions, ServiceError } from './connection.js';

export type { PhaseTiming } from '../compute/description.js';
export type { TableFormat } from '../io/table.js';
export type { IssuedToken, TokenResource } from '../platform/access/resources.js';
export type { Role } from '../platform/access/roles.js';
export type { AnalysisItem, AnalysisRequest, AnalysisResource } from '../platform/analysis/resources.js';
export type {
  Addition,
  CampaignDocument,
  CampaignResource,
  DryRunResource,
  Extension,
  ResultResource,
  ResultsResource,
} from '../platform/campaigns/resources.js';
export type {
  ChainResource,
  ConfigurationResource,
  EnsembleImportRequest,
  EnsembleObservable,
  EnsembleResource,
  EnsembleSummary,
  ForkRequest,
  ImportRequest,
  ImportResult,
  JobForkRequest,
  Origin,
} from '../platform/ensembles/resources.js';
export type { Identity } from '../platform/exports/resources.js';
export type { FileResource } from '../platform/blobs/resources.js';
export type {
  JobEvent,
  JobResource,
  LogResource,
  ObservableResource,
  OutputResource,
  SeriesResource,
} from '../platform/jobs/resources.js';
export type { JobState, KindResource } from '../platform/resources.js';
export type { RunnerResource } from '../platform/runner-resources.js';
export type { CampaignQuery } from './campaigns.js';
export type { EnsembleQuery } from './ensembles.js';
export type { ExportQuery } from './exports.js';
