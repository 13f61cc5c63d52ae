/** Γ(t) = Σ_i d_i d_{i+t} / (N − t), for deviations d from the mean. */

/** About where summing lag by lag has cost as much as two Fourier transforms, which give every lag. */
const DIRECT_LAGS = 200;

/** Γ as a function of the lag, worked out on demand: most series need only the first few. */
export function autocovariance(deviations: Float64Array): (lag: number) => number {
  let allSums: Float64Array | undefined;
  return (lag) => {
    const pairs = deviations.length - lag;
    if (lag < DIRECT_LAGS) return laggedSum(deviations, lag) / pairs;
    allSums ??= allLaggedSums(deviations);
    return (allSums[lag] as number) / pairs;
  };
}

function laggedSum(deviations: Float64Array, lag: number): number {
  let sum = 0;
  for (let i = lag; i < deviations.length; i++)
    sum += (deviations[i] as number) * (deviations[i - lag] as number);
  return sum;
}

/**
 * The Wiener–Khinchin theorem, on a series padded with zeros so that it does not wrap around.
 * The power spectrum is real and even, so its forward transform is its inverse, up to the size.
 */
function allLaggedSums(deviations: Float64Array): Float64Array {
  const size = 2 ** Math.ceil(Math.log2(2 * deviations.length));
  const re = new Float64Array(size);
  const im = new Float64Array(size);
  re.set(deviations);
  fourierTransform(re, im);
  for (let k = 0; k < size; k++) re[k] = ((re[k] as number) ** 2 + (im[k] as number) ** 2) / size;
  fourierTransform(re, im.fill(0));
  return re;
}

/** Radix-2 Cooley–Tukey, in place. */
function fourierTransform(re: Float64Array, im: Float64Array): void {
  const size = re.length;
  reverseIndexBits(re);
  reverseIndexBits(im);
  const cosines = new Float64Array(size / 2);
  const sines = new Float64Array(size / 2);
  for (let half = 1; half < size; half *= 2) {
    for (let k = 0; k < half; k++) {
      cosines[k] = Math.cos((Math.PI * k) / half);
      sines[k] = -Math.sin((Math.PI * k) / half);
    }
    for (let start = 0; start < size; start += 2 * half) {
      for (let k = 0, even = start, odd = start + half; k < half; k++, even++, odd++) {
        const cos = cosines[k] as number;
        const sin = sines[k] as number;
        const turnedRe = cos * (re[odd] as number) - sin * (im[odd] as number);
        const turnedIm = cos * (im[odd] as number) + sin * (re[odd] as number);
        re[odd] = (re[even] as number) - turnedRe;
        im[odd] = (im[even] as number) - turnedIm;
        re[even] = (re[even] as number) + turnedRe;
        im[even] = (im[even] as number) + turnedIm;
      }
    }
  }
}

/** Swaps each element with the one whose index has the same bits in reverse. */
function reverseIndexBits(values: Float64Array): void {
  for (let index = 1, reversed = 0; index < values.length; index++) {
    let bit = values.length >> 1;
    for (; reversed & bit; bit >>= 1) reversed ^= bit;
    reversed ^= bit;
    if (index < reversed) {
      const value = values[index] as number;
      values[index] = values[reversed] as number;
      values[reversed] = value;
    }
  }
}
