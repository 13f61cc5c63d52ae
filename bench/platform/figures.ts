export type Figure = [name: string, figure: string];

export function milliseconds(ms: number): string {
  return `${ms.toFixed(1)} ms`;
}

export function quantile(samples: readonly number[], share: number): number {
  return samples.toSorted((a, b) => a - b)[Math.floor(share * (samples.length - 1))] ?? NaN;
}

export function median(samples: readonly number[]): number {
  return quantile(samples, 0.5);
}

export function spread(samples: readonly number[]): string {
  return `${milliseconds(median(samples))} (median; 90% within ${milliseconds(quantile(samples, 0.9))})`;
}

/** The time of each of `count` calls, in milliseconds. */
export async function timesOf(count: number, work: () => Promise<unknown>): Promise<number[]> {
  const times = [];
  while (times.length < count) {
    const began = performance.now();
    await work();
    times.push(performance.now() - began);
  }
  return times;
}
