/**
 * erf x = (2/√π) exp(−x²) Σ 2ⁿ x²ⁿ⁺¹ / (2n + 1)!!, whose terms do not cancel, for small x; and beyond that
 * erfc x = (exp(−x²)/√π) / (x + (1/2)/(x + (2/2)/(x + (3/2)/(x + …)))).
 */

const CROSSOVER = 1.5;
const FRACTION_DEPTH = 100;
const ROOT_PI = Math.sqrt(Math.PI);

export function erf(x: number): number {
  if (Math.abs(x) >= CROSSOVER) return Math.sign(x) * (1 - erfc(Math.abs(x)));
  let sum = x;
  for (let n = 1, term = x; Math.abs(term) > Number.EPSILON * Math.abs(sum); n++) {
    term *= (2 * x * x) / (2 * n + 1);
    sum += term;
  }
  return (2 / ROOT_PI) * Math.exp(-x * x) * sum;
}

export function erfc(x: number): number {
  if (x < CROSSOVER) return 1 - erf(x);
  let fraction = x;
  for (let n = FRACTION_DEPTH; n > 0; n--) fraction = x + n / 2 / fraction;
  return Math.exp(-x * x) / (ROOT_PI * fraction);
}
