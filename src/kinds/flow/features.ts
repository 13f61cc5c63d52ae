import { boundaries } from './boundaries.js';
import type { Feature } from './feature.js';
import { givenForce, heldMean } from './forcing.js';
import { heating } from './heat/heat.js';
import { motion } from './motion.js';
import { sampling } from './samples.js';
import { timing } from './time.js';
import { turbulence } from './turbulence.js';

/** Their terms act in this order. */
export const FEATURES: readonly Feature[] = [
  boundaries,
  givenForce,
  heldMean,
  turbulence,
  heating,
  motion,
  timing,
  sampling,
];
