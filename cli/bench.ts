import type { Command } from 'commander';
import type { Figure } from '../bench/benchmark.js';
import { InputError } from '../src/io/input-error.js';
import { quoted } from '../src/io/quoted.js';
import { describeExtents } from '../src/lattice/extents.js';
import { type DeviceChoice, deviceOption, jsonOption, wholeNumber } from './options.js';
import { significant, table } from './output/format.js';
import { print, printJson, say } from './output/terminal.js';

interface Options {
  device: DeviceChoice;
  extent?: number;
  cubes?: number;
  list?: boolean;
  json?: boolean;
}

export function registerBench(program: Command): void {
  program
    .command('bench')
    .description('measure kernels and solvers beside the limits of the device')
    .argument('[names...]', 'such as hop, amg, flow or tree, or all (default: the headline figures)')
    .option('--list', 'print the names of the benchmarks')
    .addOption(deviceOption())
    .option(
      '--extent <sites>',
      'of the lattice in every direction (default: 32, or 16 on cpu)',
      wholeNumber(2, 128),
    )
    .option(
      '--cubes <count>',
      'along an edge of the flow’s cavity (default: 44 and 95, or 14 and 30 on cpu), of the solid (69, or 32) or of the Laplacian’s grid (200, or 64); across the channels (100 and 149, or 20)',
      wholeNumber(4, 350),
    )
    .addOption(jsonOption())
    .action(bench);
}

async function bench(asked: string[], options: Options): Promise<void> {
  const { BENCHMARKS, runBenchmarks } = await import('../bench/index.js');
  const known = [...BENCHMARKS.keys()];
  if (options.list) {
    print(known.join('\n'));
    return;
  }
  const unknown = asked.find((name) => name !== 'all' && !known.includes(name));
  if (unknown !== undefined)
    throw new InputError(`there is no benchmark ${quoted(unknown)}; there are ${known.join(', ')}`);
  if (options.extent !== undefined && options.extent % 2 !== 0) throw new InputError('--extent must be even');

  const { sizeClassOf } = await import('../bench/benchmark.js');
  const { openDevice } = await import('../src/compute/open.js');
  const device = await openDevice(options.device);
  const extent = options.extent ?? (sizeClassOf(device) === 'cpu' ? 16 : 32);
  const lattice = [extent, extent, extent, extent] as const;
  const sizes = { lattice, cubesAlongEdge: options.cubes };
  const figures = [];
  const names = asked.includes('all') ? known : asked;
  for await (const figure of runBenchmarks(device, sizes, names, (name) => say(`Measuring ${name}…`))) {
    say(`  ${figure.name}: ${rowOf(figure)[1]}`);
    figures.push(figure);
  }
  await device.close();

  if (options.json) {
    printJson({ device: device.info, lattice, figures });
    return;
  }
  const { name, backend, compiler } = device.info;
  const header = ['', 'time', 'GFLOP/s', 'GB/s', 'share', ''];
  print(`${name} (${backend}, ${compiler}), lattice ${describeExtents(lattice)}\n`);
  print(table([header, ...figures.map(rowOf)], 'lrrrll').join('\n'));
}

function describeTime(seconds: number): string {
  if (seconds < 1e-3) return `${significant(seconds * 1e6, 3)} µs`;
  return seconds < 1 ? `${significant(seconds * 1e3, 3)} ms` : `${significant(seconds, 3)} s`;
}

function rowOf({ name, seconds, gigaflops, gigabytesPerSecond, share, note = '' }: Figure): string[] {
  const rate = (value?: number) => (value === undefined ? '' : significant(value, 4));
  const fraction = share ? `${(100 * share.value).toFixed(1)}% of ${share.of}` : '';
  return [name, describeTime(seconds), rate(gigaflops), rate(gigabytesPerSecond), fraction, note];
}
