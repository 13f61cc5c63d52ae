/** Measured times beside the model's, which takes the network as it was measured in the same run. */
import { gigabytes, line, milliseconds, percent } from './columns.js';
import { loadOf } from './inputs.js';
import { iterationSeconds, treeSeconds } from './model.js';
import type { Measured } from './rank.js';

type Runs = ReadonlyMap<number, Measured>;

function machine(runs: Runs): string[] {
  const rows = [...runs].map(([ranks, { network, copyBandwidth }]) => {
    const link = network ? [milliseconds(network.latency), gigabytes(network.bandwidth)] : [];
    return line(ranks, gigabytes(copyBandwidth), ...link);
  });
  return ['Each rank, while all do the same', line('ranks', 'copy', 'latency', 'bandwidth'), ...rows];
}

function wilson(runs: Runs, one: Measured['wilson'][number], index: number): string[] {
  const rows = [...runs].map(([ranks, { network, copyBandwidth, wilson: solves }]) => {
    const { real, withoutNetwork } = solves[index] as typeof one;
    const model =
      network && withoutNetwork
        ? [withoutNetwork.seconds, iterationSeconds(withoutNetwork, ranks, network)]
        : [];
    return line(
      ranks,
      milliseconds(real.seconds),
      percent(one.real.seconds / real.seconds),
      percent(real.waitingSeconds / real.seconds),
      percent(real.memoryBytes / real.seconds / copyBandwidth),
      ...model.map(milliseconds),
    );
  });
  const header = line('ranks', 'time', 'efficiency', 'waiting', 'of copy', 'no network', 'model');
  return ['', `An iteration of the Wilson solve, ${one.extent}⁴ sites a rank`, header, ...rows];
}

function tree(runs: Runs, one: NonNullable<Measured['tree']>): string[] {
  const rows = [...runs].map(([ranks, { network, tree: measured }]) => {
    const { real, alone } = measured as typeof one;
    const load = loadOf(real, one.real);
    const model = network ? [alone, treeSeconds(alone, load, network)] : [];
    return line(
      ranks,
      milliseconds(real.seconds),
      percent(one.real.seconds / real.seconds),
      percent(real.waitingSeconds / real.seconds),
      load.work.toFixed(2),
      real.forceError.toExponential(1),
      ...model.map(milliseconds),
    );
  });
  const header = line('ranks', 'time', 'efficiency', 'waiting', 'work', '99% error', 'alone', 'model');
  return ['', 'An evaluation of the tree', header, ...rows];
}

export function comparison(runs: Runs): string[] {
  const one = runs.get(1) as Measured;
  return [
    ...machine(runs),
    ...one.wilson.flatMap((solve, index) => wilson(runs, solve, index)),
    ...(one.tree ? tree(runs, one.tree) : []),
  ];
}
