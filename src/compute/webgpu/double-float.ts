/**
 * Double precision for WGSL, which has none: a number is the unevaluated sum x + y of a vec2f, with y at most
 * half a unit in the last place of x. That gives 48 bits and the range of f32.
 *
 * Sums follow Knuth's two-sum and products Dekker's two-product. Both recover a rounding error that is zero in
 * exact arithmetic, and shader compilers simplify it away. So each rounded intermediate passes through `keep`,
 * an XOR with a zero that is read at run time, which no compiler can see through.
 */
import { decimal } from '../printer.js';

/** The pair for a number. Splitting its sum again gives the same pair, so checkpoints lose nothing. */
export function splitDouble(value: number): [number, number] {
  const first = Math.fround(value);
  if (!Number.isFinite(first) || first === value) return [first, 0];
  const representable = first + Math.fround(value - first);
  const high = Math.fround(representable);
  return [high, representable - high];
}

export function singleLiteral(value: number): string {
  if (Number.isFinite(value)) return `${decimal(value)}f`;
  // WGSL refuses a constant expression that is not finite.
  const [bits] = new Uint32Array(Float32Array.of(value).buffer);
  return `bitcast<f32>(${String(bits)}u ^ zero)`;
}

export function doubleLiteral(value: number): string {
  return `vec2f(${splitDouble(value).map(singleLiteral).join(', ')})`;
}

const FUSED_PRODUCT_ERROR = 'return keep(fma(a, b, -p));';

/** Where fma rounds twice: each factor is cut into halves of 12 bits, whose products are exact. */
const SPLIT_PRODUCT_ERROR = `let aHigh = bitcast<f32>(bitcast<u32>(a) & 0xfffff000u);
  let bHigh = bitcast<f32>(bitcast<u32>(b) & 0xfffff000u);
  let aLow = keep(a - aHigh);
  let bLow = keep(b - bHigh);
  return keep(keep(keep(keep(keep(aHigh * bHigh) - p) + aHigh * bLow) + aLow * bHigh) + aLow * bLow);`;

export function doubleArithmetic(fusedMultiplyAdd: boolean): string {
  return `
fn keep(a: f32) -> f32 { return bitcast<f32>(bitcast<u32>(a) ^ zero); }
fn twoSum(a: f32, b: f32) -> vec2f {
  let s = keep(a + b);
  let v = keep(s - a);
  return vec2f(s, keep(a - keep(s - v)) + keep(b - v));
}
// For |a| >= |b|.
fn quickSum(a: f32, b: f32) -> vec2f {
  let small = keep(b);
  let s = keep(a + small);
  return vec2f(s, keep(small - keep(s - a)));
}
fn productError(a: f32, b: f32, p: f32) -> f32 {
  ${fusedMultiplyAdd ? FUSED_PRODUCT_ERROR : SPLIT_PRODUCT_ERROR}
}
fn looseProduct(a: vec2f, b: vec2f) -> vec2f {
  let p = keep(a.x * b.x);
  return vec2f(p, fma(a.x, b.y, fma(a.y, b.x, productError(a.x, b.x, p))));
}
fn dAdd(a: vec2f, b: vec2f) -> vec2f {
  let s = twoSum(a.x, b.x);
  return quickSum(s.x, s.y + (a.y + b.y));
}
fn dMul(a: vec2f, b: vec2f) -> vec2f {
  let p = looseProduct(a, b);
  return quickSum(p.x, p.y);
}
fn dFma(a: vec2f, b: vec2f, c: vec2f) -> vec2f { return dAdd(looseProduct(a, b), c); }
fn dFrom(a: f32) -> vec2f { return vec2f(keep(a), 0.0); }
// Long division, with f32 numbers as its digits.
fn dDiv(a: vec2f, b: vec2f) -> vec2f {
  let first = dFrom(a.x / b.x);
  let rest = dFma(-first, b, a);
  let second = dFrom(rest.x / b.x);
  return dAdd(quickSum(first.x, second.x), dFrom(dFma(-second, b, rest).x / b.x));
}
// Two steps of Newton's method.
fn dSqrt(a: vec2f) -> vec2f {
  let slope = 0.5 * inverseSqrt(a.x);
  let first = dFrom(2.0 * slope * a.x);
  let second = quickSum(first.x, dFma(-first, first, a).x * slope);
  return select(dAdd(second, dFrom(dFma(-second, second, a).x * slope)), a, a.x == 0.0);
}
fn dLess(a: vec2f, b: vec2f) -> bool { return (a.x < b.x) | ((a.x == b.x) & (a.y < b.y)); }
fn dAbs(a: vec2f) -> vec2f { return select(a, -a, a.x < 0.0); }
fn dFloor(a: vec2f) -> vec2f {
  let whole = keep(floor(a.x));
  return quickSum(whole, select(0.0, floor(a.y), whole == a.x));
}
// Integers cross in two halves of 16 bits, which f32 holds exactly.
fn dFromHalves(high: f32, low: u32) -> vec2f { return twoSum(keep(high * 65536.0), keep(f32(low & 0xffffu))); }
fn dTruncate(a: vec2f) -> u32 {
  let whole = dFloor(dAbs(a));
  let high = dFloor(whole / 65536.0).x;
  let magnitude = (u32(high) << 16u) + u32(dAdd(whole, dFrom(-65536.0 * high)).x);
  return select(magnitude, 0u - magnitude, a.x < 0.0);
}
// A very small y has bits beyond the 53rd of the sum. They are rounded off, so that the host can hold what is stored.
fn dStorable(a: vec2f) -> vec2f {
  let exponent = bitcast<u32>(a.x) & 0x7f800000u;
  let threshold = bitcast<f32>(exponent | (bitcast<u32>(a.y) & 0x80000000u)) * 0x1p-29f;
  let low = select(a.y, keep(a.y + threshold) - threshold, abs(a.y) < abs(threshold));
  return select(quickSum(a.x, low), vec2f(a.x, 0.0), exponent == 0x7f800000u);
}`;
}
