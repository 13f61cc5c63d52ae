/** A typed array that grows, for counts that are unknown or that a file might lie about. */
export class List<Items extends Uint32Array | Float64Array> {
  length = 0;
  private items: Items;

  constructor(private readonly ArrayType: new (length: number) => Items) {
    this.items = new ArrayType(8);
  }

  push(item: number): void {
    if (this.length === this.items.length) {
      const larger = new this.ArrayType(2 * this.length);
      larger.set(this.items);
      this.items = larger;
    }
    this.items[this.length++] = item;
  }

  /** Not a copy. */
  get values(): Items {
    return this.items.subarray(0, this.length) as Items;
  }
}
