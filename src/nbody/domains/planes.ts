/** Planes of a grid's cells, from whichever ranks hold them. */
import type { FourierGrid } from '../../compute/fft.js';
import type { RealArray } from '../../compute/kernel.js';

/** Each rank gets the planes that are `wantedBy` it, and writes them to `into` from its plane `first` on. */
export async function fetchPlanes(
  { values, slabs, planes }: FourierGrid,
  wantedBy: (rank: number) => number[],
  into: RealArray,
  first = 0,
): Promise<void> {
  const { ranks } = values.device;
  const length = slabs.planeLength;
  const heldBy = (owner: number, rank: number) =>
    wantedBy(rank).filter((plane) => slabs.ownerOf(plane) === owner);

  const Reals = values.type === 'f64' ? Float64Array : Float32Array;
  const parts = [];
  for (let rank = 0; rank < ranks.size; rank++) {
    const sent = heldBy(ranks.rank, rank);
    const part = new Reals(sent.length * length);
    for (const [piece, plane] of sent.entries())
      part.set(await values.read((plane - planes.first) * length, length), piece * length);
    parts.push(part);
  }

  const wanted = wantedBy(ranks.rank);
  ranks
    .allToAll(parts)
    .forEach((part, owner) =>
      heldBy(owner, ranks.rank).forEach((plane, piece) =>
        into.write(
          part.subarray(piece * length, (piece + 1) * length),
          (first + wanted.indexOf(plane)) * length,
        ),
      ),
    );
}
