/** Numbers and tables for people. */

export function significant(value: number, digits: number): string {
  const rounded = Number(value.toPrecision(digits));
  const isExtreme = rounded !== 0 && (Math.abs(rounded) < 1e-4 || Math.abs(rounded) >= 1e15);
  return isExtreme ? rounded.toExponential() : String(rounded);
}

function exponentOf(value: number, digits: number): number {
  return Number(value.toExponential(digits - 1).split('e')[1]);
}

/** 0.59368 ± 0.00042 as "0.59368(42)": the error's two digits stand for the mean's last two. */
export function withError(mean: number, error: number): string {
  if (error === 0) return `${significant(mean, 8)}(0)`;
  const lastPlace = exponentOf(error, 2) - 1;
  const leadingPlace = exponentOf(Math.max(Math.abs(mean), error), 2);
  if (lastPlace > 0 || leadingPlace < -4) {
    const scale = 10 ** leadingPlace;
    return `${withError(mean / scale, error / scale)}e${leadingPlace}`;
  }
  const decimals = Math.min(-lastPlace, 100);
  // Where the error spans the decimal point, it keeps its own: 12.3(1.5).
  const digits = decimals === 1 ? error.toFixed(1) : String(Math.round(error * 10 ** decimals));
  return `${mean.toFixed(decimals)}(${digits})`;
}

export function duration(seconds: number): string {
  const whole = Math.round(seconds);
  const minutes = Math.floor(whole / 60);
  const hours = Math.floor(minutes / 60);
  if (hours >= 24) return `${Math.floor(hours / 24)} d ${hours % 24} h`;
  if (hours > 0) return `${hours} h ${minutes % 60} min`;
  return minutes > 0 ? `${minutes} min ${whole % 60} s` : `${whole} s`;
}

/** Lines up columns. `alignment` has a letter for each: l for left, r for right. */
export function table(rows: string[][], alignment: string): string[] {
  const widths = Array.from(alignment, (_, column) =>
    rows.reduce((widest, row) => Math.max(widest, row[column]?.length ?? 0), 0),
  );
  const pad = (cell: string, column: number) =>
    alignment[column] === 'r' ? cell.padStart(widths[column] ?? 0) : cell.padEnd(widths[column] ?? 0);
  return rows.map((row) => row.map(pad).join('   ').trimEnd());
}
