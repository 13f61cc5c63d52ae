/** The first rank of an attempt. It alone talks to the database. */
import type { Attempt } from '../../src/platform/jobs/attempts.js';
import type { Ending } from '../../src/platform/jobs/endings.js';
import { openAttemptStore, perform } from '../../src/platform/jobs/perform.js';
import type { Leader } from './protocol.js';

export interface AttemptTask {
  databaseUrl: string;
  attempt: Attempt;
}

const performAttempt: Leader<AttemptTask, Ending> = ({ databaseUrl, attempt }, context) => {
  const { device, signal, shouldYield, runJob } = context;
  return perform(openAttemptStore(databaseUrl), device, attempt, signal, shouldYield, { run: runJob });
};

export default performAttempt;
