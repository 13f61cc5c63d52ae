const WIDTH = 13;

export const line = (...cells: readonly (string | number)[]) =>
  cells.map((cell) => String(cell).padStart(WIDTH)).join('');
export const percent = (share: number) => `${(100 * share).toFixed(0)}%`;
export const milliseconds = (seconds: number) => `${Number((1000 * seconds).toPrecision(3))} ms`;
export const gigabytes = (bytesPerSecond: number) => `${Number((bytesPerSecond / 1e9).toPrecision(3))} GB/s`;
