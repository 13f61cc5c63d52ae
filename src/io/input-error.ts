/** One thing wrong with a user's input. `field` is a dotted path into the job, such as `spec.gauge.beta`. */
export interface Problem {
  field?: string;
  message: string;
}

/** The user's input is at fault, so trying again cannot help: exit status 2, or HTTP 400. */
export class InputError extends Error {
  override readonly name = 'InputError';
  readonly problems: readonly Problem[];

  constructor(cause: string | readonly Problem[]) {
    const problems = typeof cause === 'string' ? [{ message: cause }] : cause;
    super(problems.map(({ field, message }) => (field ? `${field}: ${message}` : message)).join('; '));
    this.problems = problems;
  }
}

/** Runs `work`, and blames any bad input that it meets on one field of the job. */
export async function blaming<T>(field: string, work: () => Promise<T>): Promise<T> {
  try {
    return await work();
  } catch (error) {
    if (!(error instanceof InputError)) throw error;
    throw new InputError(error.problems.map((problem) => ({ field, ...problem })));
  }
}
