/**
 * What a run measured: one line of JSON a step, appended at each checkpoint.
 * A checkpoint keeps the length and the hash of the lines that it covers; what lies beyond them is void.
 */
import { createHash } from 'node:crypto';
import { createReadStream, existsSync } from 'node:fs';
import { appendFile, open } from 'node:fs/promises';
import { createInterface } from 'node:readline';
import { type Digest, digestOf } from '../../src/io/durable.js';

export interface JournalEntry {
  step: number;
  observables: Readonly<Record<string, number | null>>;
  files?: ({ name: string } & Digest)[];
}

export class Journal {
  readonly series = new Map<string, { steps: number[]; values: number[] }>();
  readonly fileNames: string[] = [];
  private readonly hash = createHash('sha256');
  private bytes = 0;
  private unwritten = '';

  constructor(private readonly path: string) {}

  /** The journal as it stood at `mark`, or undefined where the file no longer begins with that. */
  static async at(path: string, mark: Digest): Promise<Journal | undefined> {
    const journal = new Journal(path);
    if (mark.bytes === 0) return journal;
    const covered = () => createReadStream(path, { end: mark.bytes - 1 });
    if (!existsSync(path) || (await digestOf(covered())).sha256 !== mark.sha256) return undefined;
    for await (const line of createInterface({ input: covered() })) {
      journal.index(JSON.parse(line) as JournalEntry);
      journal.count(`${line}\n`);
    }
    return journal;
  }

  /** Cuts off what a dead run wrote past its checkpoint. */
  async dropVoidLines(): Promise<void> {
    const file = await open(this.path, 'a');
    await file.truncate(this.bytes).finally(() => file.close());
  }

  add(entry: JournalEntry): void {
    this.index(entry);
    this.unwritten += `${JSON.stringify(entry)}\n`;
  }

  /** Makes every entry durable, and returns the mark for `at`. */
  async commit(): Promise<Digest> {
    await appendFile(this.path, this.unwritten, { flush: true });
    this.count(this.unwritten);
    this.unwritten = '';
    return { bytes: this.bytes, sha256: this.hash.copy().digest('hex') };
  }

  private count(lines: string): void {
    this.hash.update(lines);
    this.bytes += Buffer.byteLength(lines);
  }

  private index({ step, observables, files = [] }: JournalEntry): void {
    for (const [name, value] of Object.entries(observables)) {
      const series = this.series.get(name) ?? { steps: [], values: [] };
      this.series.set(name, series);
      series.steps.push(step);
      // JSON keeps no infinities, and a resumed run must report what an undisturbed one does.
      series.values.push(value !== null && Number.isFinite(value) ? value : NaN);
    }
    this.fileNames.push(...files.map(({ name }) => name));
  }
}
