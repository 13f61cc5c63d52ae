import { it } from 'vitest';
import { expectOutcome } from './harness.js';
import { QUICK } from './oversized.js';

it.each(QUICK)('copes with %s', (_, read, refusal) => expectOutcome(read, refusal));
