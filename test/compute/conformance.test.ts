/** What every back end must do alike. */
import { onEachBackend } from '../support/devices.js';
import { alsoCompileForCuda } from '../support/nvcc.js';
import { controlTests } from './conformance/control.js';
import { cooperationTests } from './conformance/cooperation.js';
import { fixedPointTests } from './conformance/fixed-point.js';
import { integerTests } from './conformance/integers.js';
import { queueTests } from './conformance/queue.js';
import { randomTests } from './conformance/random.js';
import { realTests } from './conformance/reals.js';
import { reductionTests } from './conformance/reductions.js';
import { scanTests } from './conformance/scan.js';
import { sortTests } from './conformance/sort.js';

await onEachBackend('the kernel language', (device, name) => {
  realTests(device);
  integerTests(device);
  fixedPointTests(device);
  controlTests(device);
  cooperationTests(device);
  reductionTests(device);
  scanTests(device);
  sortTests(device);
  randomTests(device);
  queueTests(device);
  if (name === 'cpu') alsoCompileForCuda(device, { always: true });
});
