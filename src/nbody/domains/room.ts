/** Arrays for what only an evaluation finds the size of. */
export class Room<Arrays> {
  private readonly standing: Arrays;

  constructor(
    readonly size: number,
    private readonly allocate: (size: number) => Arrays,
  ) {
    this.standing = allocate(size);
  }

  /** The standing arrays if they are large enough, and else new ones, which last as long as the present scope. */
  for(size: number): Arrays {
    return size <= this.size ? this.standing : this.allocate(size);
  }
}
