interface Wrapped {
  code?: unknown;
  originalCode?: unknown;
  cause?: unknown;
  errors?: unknown[];
  meta?: { driverAdapterError?: unknown };
}

/** The innermost code of an error, such as ENOSPC or an SQLSTATE. fetch and Prisma wrap the errors that they meet. */
export function codeOf(error: unknown): string | undefined {
  if (typeof error !== 'object' || error === null) return undefined;
  const { code, originalCode, cause, errors, meta } = error as Wrapped;
  const own = originalCode ?? code;
  return (
    codeOf(meta?.driverAdapterError ?? cause ?? errors?.[0]) ?? (typeof own === 'string' ? own : undefined)
  );
}

/** 53100 is PostgreSQL's disk_full. */
const NO_SPACE = ['ENOSPC', 'EDQUOT', '53100'];

export function isOutOfSpace(error: unknown): boolean {
  return NO_SPACE.includes(codeOf(error) ?? '');
}
