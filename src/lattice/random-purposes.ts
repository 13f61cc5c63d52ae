/** What each stream of random numbers is for. Changing a number here changes every chain. */
export const PURPOSE = {
  hotStart: 0,
  momenta: 1,
  acceptance: 2,
  /** The first of a run, one for each pair of flavours. */
  pseudofermions: 256,
} as const;
