/** Refuses a job whose fault only its mesh shows. */
import { InputError, type Problem } from '../../io/input-error.js';

export function refuse(problems: readonly Problem[]): void {
  if (problems.length > 0) throw new InputError(problems);
}

/** As `blaming`, for work that does not wait. */
export function blamed<T>(field: string, work: () => T): T {
  try {
    return work();
  } catch (error) {
    throw error instanceof InputError ? new InputError([{ field, message: error.message }]) : error;
  }
}
