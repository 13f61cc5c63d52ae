import { type Command, Option } from 'commander';
import { folderName, jobArgument, jsonOption } from './options.js';
import { conclude } from './output/report.js';
import { print, printJson } from './output/terminal.js';

interface SubmitOptions {
  wait?: boolean;
  out?: string;
  json?: boolean;
}

async function submit(jobFile: string, { wait, out, json }: SubmitOptions): Promise<void> {
  const { submitJobFile, waitForReport } = await import('./service/submission.js');
  const { client, job } = await submitJobFile(jobFile);
  if (wait) conclude(await waitForReport(client, job, out), json);
  else if (json) printJson(job);
  else print(job.id);
}

export function registerSubmit(program: Command): void {
  const out = new Option('--out <dir>', "wait, then download the job's files into this folder");
  program
    .command('submit')
    .description('submit a job to the service at ERGODIC_URL, or to your own `ergodic up`')
    .addArgument(jobArgument())
    .option('--wait', 'follow the job to its end, and print its results')
    .addOption(out.argParser(folderName).implies({ wait: true }))
    .addOption(jsonOption())
    .action(submit);
}
