import type { Command } from 'commander';
import type { Finding } from './checkup.js';
import { jsonOption } from './options.js';
import { table } from './output/format.js';
import { print, printJson } from './output/terminal.js';

function rowsOf({ subject, status, details, remedy }: Finding): string[][] {
  const lines = remedy === undefined ? details : [...details, `→ ${remedy}`];
  return lines.map((line, index) => (index === 0 ? [subject, status, line] : ['', '', line]));
}

export function registerDoctor(program: Command): void {
  program
    .command('doctor')
    .description('say what was found on this machine, and how to mend what was not')
    .addOption(jsonOption())
    .action(async ({ json }: { json?: boolean }) => {
      const { checkUp } = await import('./checkup.js');
      const findings = await checkUp();
      if (json) printJson({ findings });
      else print(table(findings.flatMap(rowsOf), 'lll').join('\n'));
    });
}
