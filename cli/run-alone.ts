/** The command with `run` as its only verb, from which its bundle is made. */
import { execute } from './execute.js';
import { registerRun } from './run.js';

// Not awaited: what it loads later imports from this file in the bundle, which must have finished by then.
void execute(new Map([['run', () => Promise.resolve(registerRun)]]));
