/**
 * The error of the mean of a Monte Carlo series, by the Gamma method (U. Wolff, hep-lat/0306017):
 *
 *   error² = 2 τ_int Γ(0) / N,   τ_int = ½ + Σ_{t=1}^{W} Γ(t) / Γ(0),
 *
 * with the window W chosen to balance the tail that it cuts off against the noise that it lets in.
 */
import { autocovariance } from './autocovariance.js';

/** Wolff's S: the slowest mode is taken to be this much slower than τ_int suggests. */
const SLOWEST_MODE_FACTOR = 1.5;
const UNCORRELATED = 0.5;
/** In units of τ_int. The error of a series this long is itself uncertain by about a fifth. */
const SHORTEST_TRUSTED = 100;

/** What cannot be had is null, and `warning` says why. */
export interface Estimate {
  mean: number | null;
  error: number | null;
  /** In samples. ½ for uncorrelated ones. */
  tauInt: number | null;
  samples: number;
  warning?: string;
}

export function gammaMethod(values: readonly number[]): Estimate {
  const samples = values.length;
  const unknown = { mean: null, error: null, tauInt: null, samples };
  const [first] = values;
  if (first === undefined) return { ...unknown, warning: 'there are no samples to average yet' };
  if (!values.every(Number.isFinite)) return { ...unknown, warning: 'some samples are not finite' };
  if (samples === 1) return { ...unknown, mean: first, warning: 'one sample gives no error' };
  if (values.every((value) => value === first)) {
    const warning = 'all samples are equal, so they say nothing of the fluctuations';
    return { mean: first, error: 0, tauInt: UNCORRELATED, samples, warning };
  }

  const { mean, deviations, unit } = centred(values);
  const { variance, tauInt } = integrateAutocorrelation(deviations);
  const error = unit * Math.sqrt((2 * tauInt * variance) / samples);
  const estimate = { mean, error, tauInt, samples };
  if (samples >= SHORTEST_TRUSTED * tauInt) return estimate;
  return {
    ...estimate,
    warning: `the series is too short to trust its error: it has ${samples} samples, and needs ${SHORTEST_TRUSTED} × tauInt`,
  };
}

/** The deviations are in a `unit` (a power of two, so nothing is rounded) that keeps their squares in range. */
function centred(values: readonly number[]): { mean: number; deviations: Float64Array; unit: number } {
  const largest = values.reduce((most, value) => Math.max(most, Math.abs(value)), 0);
  const unit = 2 ** Math.min(Math.floor(Math.log2(largest)), 1023);
  const scaled = new Float64Array(values).map((value) => value / unit);
  const rough = scaled.reduce((sum, value) => sum + value, 0) / scaled.length;
  // A second pass recovers what rounding took from the first.
  const mean = rough + scaled.reduce((sum, value) => sum + (value - rough), 0) / scaled.length;
  return { mean: unit * mean, deviations: scaled.map((value) => value - mean), unit };
}

function integrateAutocorrelation(deviations: Float64Array): { variance: number; tauInt: number } {
  const samples = deviations.length;
  const gamma = autocovariance(deviations);
  const gamma0 = gamma(0);

  let window = 0;
  let tauInt = UNCORRELATED;
  do {
    window++;
    tauInt += gamma(window) / gamma0;
  } while (tauInt > UNCORRELATED && window < samples / 2 && !isWideEnough(window, tauInt, samples));

  // A window cannot sum an alternating Γ, and would understate the error. Independent samples bound it.
  if (tauInt <= UNCORRELATED) return { variance: (gamma0 * samples) / (samples - 1), tauInt: UNCORRELATED };

  // Subtracting the sample's own mean lowered every Γ(t) by the squared error, which is added back.
  const bias = (2 * tauInt * gamma0) / samples;
  const variance = gamma0 + bias;
  return { variance, tauInt: (2 * tauInt * gamma0 + (2 * window + 1) * bias) / (2 * variance) };
}

/** Whether the truncation error exp(−W/τ) plus the noise 2√(W/N) has passed its minimum. */
function isWideEnough(window: number, tauInt: number, samples: number): boolean {
  const tau = SLOWEST_MODE_FACTOR / Math.log((2 * tauInt + 1) / (2 * tauInt - 1));
  return Math.exp(-window / tau) < tau / Math.sqrt(window * samples);
}
