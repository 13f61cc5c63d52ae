/** This preconditioner does not exist for the matrix, though another may. */
export class PreconditionerError extends Error {}

export class ZeroPivotError extends PreconditionerError {
  constructor(
    private readonly method: string,
    /** Counted from 0. */
    private readonly row: number,
    private readonly remedy: string,
  ) {
    super(`${method} met a zero pivot on the diagonal of row ${row + 1}; ${remedy}`);
  }

  /** The same fault, where `parts` rows of the real matrix are one of the user's. */
  inRowsOf(parts: number): ZeroPivotError {
    return new ZeroPivotError(this.method, Math.floor(this.row / parts), this.remedy);
  }
}
