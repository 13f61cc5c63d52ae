/**
 * Cuts Hilbert's curve into bins, some hundreds for each rank, and counts the particles and the work in each. A bin
 * begins at a particle of a sample, so bins are about equally full however the particles cluster. Particles with equal
 * keys are ordered by their numbers, so even those in one place can be shared out.
 */
import type { DeviceArray } from '../../compute/device-array.js';
import type { Device } from '../../compute/device.js';
import { atomics, integer, integers, kernel, optional, reads, reals, writes } from '../../compute/kernel.js';
import { breakIf, forRange, type Int, select, uint, Uint64, variable } from '../../compute/language/index.js';
import { type Frame, frameParameter } from '../gravity/frame.js';
import type { Particles, Share } from '../particles.js';
import { type Cube, cubeParameter } from '../tree/cube.js';
import { keyWords, MOST_WORDS } from '../tree/curve.js';
import { loadFour } from '../vector.js';
import type { Bins } from './balance.js';
import { Sample, spreadNumbers } from './sample.js';
import { firstPlace } from './search.js';

type Words = DeviceArray<'u32'>;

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

const findBins = kernel({
  name: 'findBins',
  parameters: {
    bins: writes(integers()),
    markers: reads(integers()),
    markerCount: integer(),
    bodies: reads(reals(4)),
    numbers: reads(integers()),
    frame: frameParameter(),
    cube: cubeParameter(),
  },
  cost: () => ({ flops: 300, bytes: 40 }),
  body(particle, { bins, markers, markerCount, bodies, numbers, frame, cube }) {
    // The markers that agree with the particle so far. Mostly there are none after the first word.
    const nextWord = keyWords(cube, frame.place(loadFour(bodies, particle)[0]));
    const [first, end] = [variable(uint(0)), variable(markerCount)];
    const wordOf = (marker: Int, word: Int) => markers.at(marker.mul(MARKER_WORDS).add(word));
    forRange({ below: MOST_WORDS }, (word) => {
      const own = nextWord();
      first.set(firstPlace(first.get(), end.get(), (marker) => wordOf(marker, word).ge(own)));
      const isTied = first
        .get()
        .lt(end.get())
        .and(wordOf(first.get().min(markerCount.sub(1)), word).eq(own));
      const below = select(isTied, end.get(), first.get());
      end.set(firstPlace(first.get(), below, (marker) => wordOf(marker, word).gt(own)));
      breakIf(isTied.not());
    });
    const number = numbers.at(particle);
    const bin = firstPlace(first.get(), end.get(), (marker) => wordOf(marker, uint(MOST_WORDS)).gt(number));
    bins.set(particle, bin);
  },
});

const sumBins = kernel({
  name: 'sumBins',
  parameters: {
    /** Two of 64 bits for each bin: of particles, and of work. */
    sums: atomics(),
    bins: reads(integers()),
    work: reads(integers()),
    rungs: optional(reads(integers())),
  },
  cost: () => ({ flops: 0, bytes: 12 }),
  body(particle, { sums, bins, work, rungs }) {
    const bin = bins.at(particle);
    sums.atomic('add', bin.mul(4), 1);
    // A particle on rung r has its force summed 2^r times in a step.
    const once = new Uint64(work.at(particle).max(1));
    (rungs ? once.shl(rungs.at(particle)) : once).addAtomicallyTo(sums, bin.mul(2).add(1));
  },
});

function inCurveOrder(markers: Uint32Array): Uint32Array {
  const starts = Array.from({ length: markers.length / MARKER_WORDS }, (_, marker) => marker * MARKER_WORDS);
  starts.sort((a, b) => {
    let word = 0;
    while (word < MOST_WORDS && markers[a + word] === markers[b + word]) word++;
    return (markers[a + word] as number) - (markers[b + word] as number);
  });
  return markers.map(
    (_, at) => markers[(starts[Math.floor(at / MARKER_WORDS)] as number) + (at % MARKER_WORDS)] as number,
  );
}

export interface Space {
  frame: Frame;
  cube: Cube;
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

  /** Lets the bins begin where the particles of the sample now are. */
  async mark(space: Space): Promise<void> {
    const { device, sample, sampled, markers } = this;
    sampled.write(await sample.of(this.particles.bodies));
    device.launch(makeMarkers, sample.size, { markers, bodies: sampled, numbers: sample.numbers, ...space });
    markers.write(inCurveOrder(await markers.read()));
  }

  /** Writes each particle's bin. */
  find(bins: Words, space: Space): void {
    const { device, sample, markers, share } = this;
    const { bodies, count } = this.particles;
    device.launch(findBins, count, {
      bins,
      markers,
      markerCount: sample.size,
      bodies,
      numbers: share.numbers,
      ...space,
    });
  }

  /** Over all ranks. */
  async totals(bins: Words, workload: Workload): Promise<Bins> {
    const { device, sums } = this;
    sums.clear();
    device.launch(sumBins, this.particles.count, { sums, bins, ...workload });
    const totals = device.ranks.sum(
      Float64Array.from(new BigUint64Array((await sums.read()).buffer), Number),
    );
    return { counts: totals.filter((_, at) => at % 2 === 0), work: totals.filter((_, at) => at % 2 === 1) };
  }
}
