/**
 * Cuts Hilbert's curve into bins, some hundreds for each rank, and counts the particles and the work in each. A bin
 * begins at a particle of a sample, so bins are about equally full however the particles cluster. Particles with equal
 * keys are ordered by their numbers, so even those in one place can be shared out.
 */
import type { DeviceArray } from '../../compute/device-array.js';
import type { Device } from '../../compute/device.js';
import {
  atomics,
  constant,
  integer,
  integers,
  kernel,
  optional,
  reads,
  reals,
  writes,
} from '../../compute/kernel.js';
import { forRange, type Int, select, uint, Uint64 } from '../../compute/language/index.js';
import { type Frame, frameParameter } from '../gravity/frame.js';
import type { Particles, Share } from '../particles.js';
import { type Cube, cubeParameter } from '../tree/cube.js';
import { keyWords, MOST_WORDS } from '../tree/curve.js';
import { loadFour } from '../vector.js';
import type { Bins } from './balance.js';
import { Sample, spreadNumbers } from './sample.js';
import { firstPlace } from './search.js';

type Words = DeviceArray<'u32'>;

/** Unless two particles of the sample agree in as many. */
const USUAL_WORDS = 2;

/** A marker is the key of a particle of the sample, and then its number. */
const MARKER_WORDS = MOST_WORDS + 1;

/** A domain is even to about one bin. Every rank sorts the whole sample, so many ranks have fewer each. */
function sampleSize(total: number, ranks: number): number {
  return Math.min(total, Math.max(128 * ranks, Math.min(512 * ranks, 2 ** 12)));
}

const makeMarkers = kernel({
  name: 'makeMarkers',
  parameters: {
    markers: writes(integers()),
    bodies: reads(reals(4)),
    numbers: reads(integers()),
    frame: frameParameter(),
    cube: cubeParameter(),
  },
  cost: () => ({ flops: 200 * MOST_WORDS, bytes: 36 + 4 * MARKER_WORDS }),
  body(item, { markers, bodies, numbers, frame, cube }) {
    const marker = markers.from(item.mul(MARKER_WORDS));
    const nextWord = keyWords(cube, frame.place(loadFour(bodies, item)[0]));
    forRange({ below: MOST_WORDS }, (word) => marker.set(word, nextWord()));
    marker.set(MOST_WORDS, numbers.at(item));
  },
});

const fillBins = kernel({
  name: 'fillBins',
  parameters: {
    bins: writes(integers()),
    /** Two sums of 64 bits for each bin: of particles, and of work. */
    sums: atomics(),
    markers: reads(integers()),
    markerCount: integer(),
    words: constant<number>(),
    bodies: reads(reals(4)),
    numbers: reads(integers()),
    work: reads(integers()),
    rungs: optional(reads(integers())),
    frame: frameParameter(),
    cube: cubeParameter(),
  },
  cost: ({ words }) => ({ flops: 200 * words + 100, bytes: 48 }),
  body(particle, { bins, sums, markers, markerCount, words, bodies, numbers, work, rungs, frame, cube }) {
    const nextWord = keyWords(cube, frame.place(loadFour(bodies, particle)[0]));
    const key = Array.from({ length: words }, nextWord);
    function isBefore(marker: Int) {
      const wordOf = (word: number) => markers.at(marker.mul(MARKER_WORDS).add(word));
      return key.reduceRight(
        (byTheRest, own, word) => select(own.eq(wordOf(word)), byTheRest, own.lt(wordOf(word))),
        numbers.at(particle).lt(wordOf(MOST_WORDS)),
      );
    }
    const bin = firstPlace(uint(0), markerCount, isBefore);
    bins.set(particle, bin);
    sums.atomic('add', bin.mul(4), 1);
    // A particle on rung r has its force summed 2^r times in a step.
    const once = new Uint64(work.at(particle).max(1));
    (rungs ? once.shl(rungs.at(particle)) : once).addAtomicallyTo(sums, bin.mul(2).add(1));
  },
});

/** In the order of the curve, and with the words of a key that it takes to tell them apart. */
function sortedMarkers(markers: Uint32Array): { sorted: Uint32Array; words: number } {
  const wordOf = (marker: number, word: number) => markers[marker * MARKER_WORDS + word] as number;
  function firstDifference(a: number, b: number): number {
    let word = 0;
    while (word < MOST_WORDS && wordOf(a, word) === wordOf(b, word)) word++;
    return word;
  }
  const order = Array.from({ length: markers.length / MARKER_WORDS }, (_, marker) => marker).sort((a, b) => {
    const word = firstDifference(a, b);
    return wordOf(a, word) - wordOf(b, word);
  });

  const sorted = new Uint32Array(markers.length);
  let needsAll = false;
  order.forEach((marker, place) => {
    for (let word = 0; word < MARKER_WORDS; word++)
      sorted[place * MARKER_WORDS + word] = wordOf(marker, word);
    needsAll ||= place > 0 && firstDifference(marker, order[place - 1] as number) >= USUAL_WORDS;
  });
  return { sorted, words: needsAll ? MOST_WORDS : USUAL_WORDS };
}

export interface Workload {
  /** Of each particle's last evaluation, or 0. */
  work: Words;
  rungs: Words | undefined;
}

export class CurveBins {
  readonly count: number;
  private readonly sample: Sample;
  private readonly sampled: DeviceArray<'f64'>;
  private readonly markers: Words;
  private readonly sums: Words;

  constructor(
    private readonly device: Device,
    private readonly particles: Particles,
    private readonly share: Share,
  ) {
    const size = sampleSize(share.total, device.ranks.size);
    this.count = size + 1;
    this.sample = new Sample(device, particles, spreadNumbers(share.total, size));
    this.sampled = device.array('f64', 4 * size);
    this.markers = device.array('u32', MARKER_WORDS * size);
    this.sums = device.array('u32', 4 * this.count);
  }

  /** With the table of owners that its user keeps. */
  static bytes(total: number, ranks: number): number {
    const size = sampleSize(total, ranks);
    return Sample.bytes(size) + (32 + 4 * MARKER_WORDS + 16 + 4) * (size + 1);
  }

  /** Writes each particle's bin, and gives the totals over all ranks. */
  async fill(bins: Words, workload: Workload, space: { frame: Frame; cube: Cube }): Promise<Bins> {
    const { device, sample, sampled, markers, sums } = this;
    const { bodies, count } = this.particles;
    sampled.write(await sample.of(bodies));
    device.launch(makeMarkers, sample.size, { markers, bodies: sampled, numbers: sample.numbers, ...space });
    const { sorted, words } = sortedMarkers(await markers.read());
    markers.write(sorted);

    sums.clear();
    const mine = { bodies, numbers: this.share.numbers, ...workload };
    device.launch(fillBins, count, {
      bins,
      sums,
      markers,
      markerCount: sample.size,
      words,
      ...mine,
      ...space,
    });
    const totals = device.ranks.sum(
      Float64Array.from(new BigUint64Array((await sums.read()).buffer), Number),
    );
    return { counts: totals.filter((_, at) => at % 2 === 0), work: totals.filter((_, at) => at % 2 === 1) };
  }
}
