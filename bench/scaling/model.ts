/**
 * A model of a job's time on many ranks, in which a message of b bytes takes α + b/β. What a rank does by itself
 * is measured, and only the network is modelled. Ranks are taken to be alike, and the network to be uncongested.
 */

export interface Network {
  /** α, in seconds. */
  latency: number;
  /** β, in bytes a second that each rank can send. */
  bandwidth: number;
}

/** One iteration of a solver on one rank. */
export interface Iteration {
  /** T₀: with all the packing, copying and waiting for the device, but a network that takes no time. */
  seconds: number;
  /** h: how long an exchange may take before the device runs out of work. */
  hiddenSeconds: number;
  exchanges: number;
  /** In all its exchanges. */
  bytes: number;
  sums: number;
}

/** T = T₀ + E · max(0, α + b/β − h) + S · α ⌈log₂ P⌉ */
export function iterationSeconds(
  iteration: Iteration,
  ranks: number,
  { latency, bandwidth }: Network,
): number {
  const { seconds, hiddenSeconds, exchanges, bytes, sums } = iteration;
  const exchange = latency + bytes / exchanges / bandwidth;
  const sum = latency * Math.ceil(Math.log2(ranks));
  return seconds + exchanges * Math.max(0, exchange - hiddenSeconds) + sums * sum;
}

/** What an evaluation of the tree asks of a rank. These are counts, which no clock or network changes. */
export interface TreeLoad {
  /** The busiest rank's flops, over those of one rank that holds as many particles alone. */
  work: number;
  bytes: number;
  messages: number;
}

/** T = T₁ · w + m α + B/β, where T₁ is the time of one rank alone. */
export function treeSeconds(alone: number, load: TreeLoad, { latency, bandwidth }: Network): number {
  return alone * load.work + load.messages * latency + load.bytes / bandwidth;
}

/** Beyond the largest count, work and bytes go on rising with log P as they last did, and messages with P. */
export function loadOn(ranks: number, counted: ReadonlyMap<number, TreeLoad>): TreeLoad {
  const known = counted.get(ranks);
  if (known) return known;
  const [[fewer, before], [most, last]] = [...counted].slice(-2) as [[number, TreeLoad], [number, TreeLoad]];
  const beyond = Math.log(ranks / most) / Math.log(most / fewer);
  const extended = (key: keyof TreeLoad) => last[key] + beyond * Math.max(0, last[key] - before[key]);
  return { work: extended('work'), bytes: extended('bytes'), messages: (last.messages * ranks) / most };
}
