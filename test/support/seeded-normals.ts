/** Repeatable standard normal numbers: Box–Muller over a Weyl sequence mixed by MurmurHash3's finaliser. */
export function seededNormals(seed: number): () => number {
  let state = seed;
  function uniform(): number {
    state = (state + 0x9e3779b9) | 0;
    let bits = Math.imul(state ^ (state >>> 16), 0x85ebca6b);
    bits = Math.imul(bits ^ (bits >>> 13), 0xc2b2ae35);
    return (((bits ^ (bits >>> 16)) >>> 0) + 0.5) / 2 ** 32;
  }
  return () => Math.sqrt(-2 * Math.log(uniform())) * Math.cos(2 * Math.PI * uniform());
}
