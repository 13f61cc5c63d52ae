import { integers, kernel, reads, reals, writes } from '../../../src/compute/kernel.js';

export const free = () => ({ flops: 0, bytes: 0 });

const formatOf = (type: string) => (type.startsWith('f') ? reals() : integers());

/** Evaluates named functions on the device, in one kernel, for each row of arguments. Gives a column for each name. */
export async function tabulate(device, types: { from: string; to: string }, rows: number[][], functions) {
  const names = Object.keys(functions);
  const arity = rows[0].length;
  const table = kernel({
    name: 'tabulate',
    parameters: { input: reads(formatOf(types.from)), output: writes(formatOf(types.to)) },
    cost: free,
    body(item, { input, output }) {
      const args = rows[0].map((_, k) => input.at(item.mul(arity).add(k)));
      names.forEach((name, k) => output.set(item.add(k * rows.length), functions[name](...args)));
    },
  });
  return device.scope(async () => {
    const input = device.array(types.from, rows.length * arity).write(rows.flat());
    const output = device.array(types.to, rows.length * names.length);
    device.launch(table, rows.length, { input, output });
    const values = [...(await output.read())];
    return Object.fromEntries(
      names.map((name, k) => [name, values.slice(k * rows.length, (k + 1) * rows.length)]),
    );
  });
}

/** Numbers in [0, 1) from a linear congruential generator, the same on every run. */
export function seededUniforms(seed: number): () => number {
  let state = BigInt(seed);
  return () => {
    state = BigInt.asUintN(64, state * 6364136223846793005n + 1442695040888963407n);
    return Number(state >> 11n) / 2 ** 53;
  };
}
