import fc from 'fast-check';
import { expect, it } from 'vitest';
import { compileFormula } from '../../src/formula/compile.js';
import { variablesOf } from '../../src/formula/formula.js';
import { parseFormula } from '../../src/formula/parse.js';
import { InputError } from '../../src/io/input-error.js';

/** At x = 2, y = 3, z = 5 and t = 7. */
const valueOf = (formula: string | number) => compileFormula(parseFormula(formula))(2, 3, 5, 7);

it.each([
  [1.5, 1.5],
  ['x + 10*y + 100*z + 1000*t', 7532],
  ['t - y - x', 2],
  ['12 / y / x', 2],
  ['-x^2', -4],
  ['x^y^x', 512],
  ['x**-1 * 4', 2],
  ['(-x)^y', -8],
  ['x - -y', 5],
  ['.5 + 5. + 1e-1 + 1E+1', 15.6],
  [' 2 × π − 1e−1\n', 2 * Math.PI - 0.1],
  ['log(e) + ln(e^2) + log10(1000) + log2(8)', 9],
  ['atan2(1, -1)', 0.75 * Math.PI],
  ['hypot(x, y, 6) + min(t, y, z) + max(x, z)', 15],
  ['sign(-x) + abs(-y) + floor(-0.5) + ceil(0.2) + round(-2.5)', -1],
  ['mod(-1, y) + clamp(t, 0, z) + pow(x, y)', 15],
  ['0 < x < 1', 0],
  ['1 < x <= 2 < y', 1],
  ['z > y > x', 1],
  ['x == 2 && y != 2', 1],
  ['1 || 0 && 0', 1],
  ['x > 1 and not y > 4 or 0', 1],
  ['x > 1 AND NOT y > 4 OR 0', 1],
  ['!(x < y)', 0],
  ['(x < y) * z', 5],
  ['x > y ? 1 : y > z ? 2 : 3', 3],
  ['if(x < 0, sqrt(-x), t)', 7],
])('gives %j the value %f', (formula, value) => {
  expect(valueOf(formula)).toBeCloseTo(value, 13);
});

it('knows the functions of one argument', () => {
  for (const name of 'sin cos tan asin acos atan sinh cosh tanh asinh atanh exp sqrt cbrt'.split(' ')) {
    expect(valueOf(`${name}(1/y)`)).toBe(Math[name](1 / 3));
  }
});

// By the C library's erf and erfc.
it.each([
  [1e-9, 1.1283791670955127e-9, 0.9999999988716208],
  [0.5, 0.5204998778130465, 0.4795001221869535],
  [1.499, 0.9659860376518566, 0.03401396234814331],
  [1.5, 0.9661051464753108, 0.033894853524689274],
  [-2.5, -0.999593047982555, 1.999593047982555],
  [6, 1.0, 2.1519736712498916e-17],
])('gives erf and erfc at %f', (x, erf, erfc) => {
  expect(valueOf(`erf(${x})`) / erf).toBeCloseTo(1, 14);
  expect(valueOf(`erfc(${x})`) / erfc).toBeCloseTo(1, 13);
});

it('says which variables a formula uses', () => {
  expect(variablesOf(parseFormula('sin(pi * t) * y + y'))).toEqual(new Set(['t', 'y']));
  expect(variablesOf(parseFormula('2 * pi'))).toEqual(new Set());
});

it.each([
  ['1 + sqr(x)', 'unknown function "sqr" at character 5 of "1 + ▸sqr(x)"; did you mean "sqrt"?'],
  ['2 * PI', 'did you mean "pi"?'],
  ['X', 'did you mean "x"?'],
  ['speed * y', 'unknown name "speed" at character 1 of "▸speed * y"; here you can use x, y, pi, e'],
  ['y * t', 't has no meaning at character 5'],
  ['4y', 'expected an operator at character 2 of "4▸y"; to multiply, write *'],
  ['y(1 - y)', 'to multiply, write *'],
  ['(x + 1', 'expected ")" at the end of "(x + 1"'],
  ['x + 1)', 'expected an operator at character 6'],
  ['x *', 'expected a number, a name or "(" at the end'],
  ['sin x', 'expected "(" at character 5'],
  ['x = 0', 'write =='],
  ['0,5 * x', 'write decimals with a point'],
  ['x > 0 ? 1', 'expected ":"'],
  ['atan2(x)', 'atan2 takes 2 arguments, not 1'],
  ['min(x)', 'min takes 2 or more arguments, not 1'],
  ['1e999', 'too large a number'],
  ['constructor(1)', 'unknown function'],
  ['__proto__', 'unknown name'],
  ['x\u001b', '▸\\u{1b}'],
  [' ', 'is empty'],
  [NaN, 'must be a finite number'],
])('refuses %j', (formula, message) => {
  expect(() => parseFormula(formula, ['x', 'y'])).toThrow(message);
});

it('bounds the length, the depth and the work', () => {
  expect(valueOf(`x${'+x'.repeat(999)}`)).toBe(2000);
  expect(() => parseFormula(`x${'+x'.repeat(1000)}`)).toThrow('longer than 2000');
  for (const opening of ['(', '-', '!', 'x^', 'sin(', 'x?x:']) {
    expect(() => parseFormula(`${opening.repeat(400)}x`)).toThrow('levels of nesting');
  }
  expect(() => parseFormula(`${'(0<'.repeat(40)}x${'<1)'.repeat(40)}`)).toThrow('too many operations');
});

it('gives a number or an InputError for any run of tokens', () => {
  const token = fc.constantFrom(...'x 1 .5 e + - * / ^ ( ) , < == ? : ! && min sin erf if $'.split(' '));
  const property = fc.property(fc.array(token, { maxLength: 7 }), (tokens) => {
    try {
      return typeof valueOf(tokens.join('')) === 'number';
    } catch (error) {
      return error instanceof InputError;
    }
  });
  fc.assert(property, { seed: 1, numRuns: 1000 });
});
