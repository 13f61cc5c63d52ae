/** Which pairs of flavours each group of ranks solves. */

export interface CountedQuark {
  action: string;
  flavours: number;
}

export function pairsOf({ action, flavours }: CountedQuark): number {
  return action === 'wilson' ? Math.floor(flavours / 2) : 0;
}

/**
 * For each quark, the numbers of the pairs that a group solves. The pairs of all the quarks are dealt out in turn,
 * so groups differ by at most one pair, in all and of each quark.
 */
export function sharesOf(quarks: readonly CountedQuark[], group: { rank: number; size: number }): number[][] {
  let dealt = 0;
  return quarks.map((quark) => {
    const pairs = Array.from({ length: pairsOf(quark) }, (_, pair) => pair);
    return pairs.filter(() => dealt++ % group.size === group.rank);
  });
}
