/** exp, log, sin, cos and atan2 on pairs of f32: an exact reduction of the argument, then a Taylor series. */
import { doubleLiteral, singleLiteral } from './double-float.js';

function factorial(n: number): number {
  return n < 2 ? 1 : n * factorial(n - 1);
}

/** A WGSL function for Σ coefficient(k) xᵏ, by Horner's rule. */
function series(name: string, terms: number, coefficient: (k: number) => number): string {
  const descending = Array.from({ length: terms }, (_, index) =>
    doubleLiteral(coefficient(terms - 1 - index)),
  );
  return `fn ${name}(x: vec2f) -> vec2f {
  const coefficients = array(${descending.join(', ')});
  var sum = vec2f(0.0);
  for (var k = 0u; k < ${terms}u; k++) { sum = dFma(sum, x, coefficients[k]); }
  return sum;
}`;
}

/** A WGSL function for x − k·period, with the period in three f32 parts whose products with k are exact. */
function reduction(name: string, period: number): string {
  const high = Math.fround(period);
  const middle = Math.fround(period - high);
  const steps = [high, middle, period - high - middle].map(
    (part) => `rest = dFma(dFrom(-k), dFrom(${singleLiteral(part)}), rest);`,
  );
  return `fn ${name}(x: vec2f, k: f32) -> vec2f {
  var rest = x;
  ${steps.join('\n  ')}
  return rest;
}`;
}

/** Each series has the terms that bring its remainder under 1e-15 on the reduced range. */
export const ELEMENTARY_FUNCTIONS = `
${series('expSeries', 14, (k) => 1 / factorial(k))}
${series('artanhSeries', 10, (k) => 1 / (2 * k + 1))}
${series('sinSeries', 8, (k) => (-1) ** k / factorial(2 * k + 1))}
${series('cosSeries', 9, (k) => (-1) ** k / factorial(2 * k))}
${reduction('lessLn2s', Math.LN2)}
${reduction('lessRightAngles', Math.PI / 2)}
// exp x = 2^k exp(x - k ln 2)
fn dExp(x: vec2f) -> vec2f {
  if (x.x < -87.0) { return vec2f(0.0); }
  if (x.x > 88.0) { return ${doubleLiteral(Infinity)}; }
  let k = round(x.x * ${singleLiteral(Math.LOG2E)});
  return ldexp(expSeries(lessLn2s(x, k)), vec2i(i32(k)));
}
// log x = k ln 2 + 2 artanh((m - 1)/(m + 1)), with m = x/2^k between 1/sqrt 2 and sqrt 2
fn dLog(x: vec2f) -> vec2f {
  if (x.x <= 0.0) { return select(${doubleLiteral(NaN)}, ${doubleLiteral(-Infinity)}, x.x == 0.0); }
  let k = round(log2(x.x));
  let m = ldexp(x, vec2i(-i32(k)));
  let z = dDiv(dAdd(m, dFrom(-1.0)), dAdd(m, dFrom(1.0)));
  return lessLn2s(dMul(2.0 * z, artanhSeries(dMul(z, z))), -k);
}
// sin(x + turns pi/2)
fn turnedSine(x: vec2f, turns: i32) -> vec2f {
  let k = round(x.x * ${singleLiteral(2 / Math.PI)});
  let rest = lessRightAngles(x, k);
  let square = dMul(rest, rest);
  let quadrant = (i32(k) + turns) & 3;
  let value = select(dMul(rest, sinSeries(square)), cosSeries(square), (quadrant & 1) == 1);
  return select(value, -value, quadrant >= 2);
}
// The hardware's angle, plus the small angle that remains after turning the point back by it.
fn dAtan2(y: vec2f, x: vec2f) -> vec2f {
  if ((x.x == 0.0) & (y.x == 0.0)) { return vec2f(0.0); }
  let guess = dFrom(atan2(y.x, x.x));
  let sine = turnedSine(guess, 0);
  let cosine = turnedSine(guess, 1);
  let tangent = dDiv(dFma(y, cosine, -dMul(x, sine)), dFma(x, cosine, dMul(y, sine)));
  return dAdd(guess, dAdd(tangent, dFrom(-tangent.x * tangent.x * tangent.x / 3.0)));
}`;
