/** Sets of nodes that can be merged. Each is known by its lowest member. */
export class DisjointSets {
  private readonly parents: Uint32Array;

  constructor(count: number) {
    this.parents = new Uint32Array(count).map((_, node) => node);
  }

  merge(a: number, b: number): void {
    const first = this.lowestWith(a);
    const second = this.lowestWith(b);
    this.parents[Math.max(first, second)] = Math.min(first, second);
  }

  /** Halves the path on its way, which keeps later ones short. */
  lowestWith(node: number): number {
    const { parents } = this;
    let at = node;
    while (parents[at] !== at) {
      const grandparent = parents[parents[at] ?? 0] ?? 0;
      parents[at] = grandparent;
      at = grandparent;
    }
    return at;
  }
}
