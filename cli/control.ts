/** The verbs that take only the id of a job or a campaign. */
import type { Command } from 'commander';
import { InputError } from '../src/io/input-error.js';
import { idArgument, jsonOption, ranksOption } from './options.js';
import { stateOf } from './output/jobs.js';
import { answer } from './output/terminal.js';
import { find } from './service/connect.js';

function verb(program: Command, name: string, description: string): Command {
  return program
    .command(name)
    .description(description)
    .addArgument(idArgument('a job or a campaign'))
    .addOption(jsonOption());
}

async function findOwner(prefix: string) {
  const { client, type, id } = await find(prefix, 'job', 'campaign');
  return { owner: type === 'job' ? client : client.campaigns, type, id };
}

interface Flags {
  ranks?: number;
  json?: boolean;
}

function stopping(name: 'cancel' | 'pause', description: string) {
  return (program: Command): void => {
    verb(program, name, description).action(async (prefix: string, { json }: Flags) => {
      const { owner, type, id } = await findOwner(prefix);
      const changed = await owner[name](id);
      answer(json, changed, () => [`${type} ${id}: ${stateOf(changed)}`]);
    });
  };
}

function queueing(name: 'resume' | 'retry', description: string) {
  return (program: Command): void => {
    verb(program, name, description)
      .addOption(ranksOption('go on with this many ranks; for a job'))
      .action(async (prefix: string, { ranks, json }: Flags) => {
        const { client, type, id } = await find(prefix, 'job', 'campaign');
        if (type === 'campaign' && ranks !== undefined)
          throw new InputError('--ranks is for one job at a time, which may be one of a campaign');
        const changed = await (type === 'job' ? client[name](id, { ranks }) : client.campaigns[name](id));
        answer(json, changed, () => [`${type} ${id}: ${stateOf(changed)}`]);
      });
  };
}

export const registerCancel = stopping('cancel', 'cancel a job or a campaign; what it has measured stays');
export const registerPause = stopping(
  'pause',
  'checkpoint a job or a campaign, and take it out of the queue',
);
export const registerResume = queueing('resume', 'queue a paused job or campaign again');
export const registerRetry = queueing(
  'retry',
  'queue what failed or was cancelled again, from its checkpoint',
);

export function registerDelete(program: Command): void {
  const description = 'delete a job or a campaign for good, with its measurements and files';
  verb(program, 'delete', description).action(async (prefix: string, { json }: { json?: boolean }) => {
    const { owner, type, id } = await findOwner(prefix);
    await owner.delete(id);
    answer(json, { type, id, deleted: true }, () => [`${type} ${id}: deleted`]);
  });
}
