import { Basis, type Numbers } from './basis.js';
import type { Space, Vector } from './operator.js';
import { norm2 } from './vectors.js';

/** A vector with less than this share of its length outside the set adds only rounding errors. */
const DEPENDENT = 1e-11;

/** A basis in double that grows by Gram-Schmidt, done twice. It waits for the device, so it is for set-up. */
export class OrthonormalSet {
  readonly basis: Basis;
  size = 0;
  private readonly overlaps: Numbers;
  private readonly factor: Numbers;

  constructor(space: Space, capacity: number) {
    this.basis = new Basis(space, 'double', capacity);
    this.overlaps = space.device.array('f64', capacity);
    this.factor = space.device.array('f64', 1);
  }

  /** Takes out of w all that lies in the set. */
  orthogonalise(w: Vector): void {
    for (let pass = 0; pass < 2; pass++) {
      this.basis.project(this.overlaps, w, this.size);
      this.basis.accumulate(w, -1, this.overlaps, this.size);
    }
  }

  /** Makes w orthonormal to the set and adds it, unless it depends on the set or is not finite. */
  async add(w: Vector): Promise<boolean> {
    const before = Math.sqrt(await norm2(w));
    this.orthogonalise(w);
    const length = Math.sqrt(await norm2(w));
    if (!(length > DEPENDENT * before)) return false;
    this.basis.set(this.size++, w, this.factor.write([1 / length]));
    return true;
  }
}
