/** The settings of storage, besides ERGODIC_FILES. */
import { InputError } from '../../io/input-error.js';

const DEFAULT_GRACE_DAYS = 7;
const DEFAULT_UPLOAD_LIMIT = 512 * 2 ** 30;

/** How long something that nothing needs any more is kept. */
export function graceDays({ ERGODIC_GRACE_DAYS: setting }: NodeJS.ProcessEnv): number {
  if (!setting?.trim()) return DEFAULT_GRACE_DAYS;
  const days = Number(setting);
  if (days >= 0 && days <= 36_500) return days;
  throw new InputError('ERGODIC_GRACE_DAYS must be a number from 0 to 36500');
}

export function uploadLimit({ ERGODIC_UPLOAD_LIMIT: setting }: NodeJS.ProcessEnv): number {
  if (!setting?.trim()) return DEFAULT_UPLOAD_LIMIT;
  const [, number, prefix, binary] =
    /^([\d.]+) ?(?:([kmgt])(i?))?b?$/.exec(setting.trim().toLowerCase()) ?? [];
  const power = prefix ? 'kmgt'.indexOf(prefix) + 1 : 0;
  const bytes = Math.floor(Number(number) * (binary ? 1024 : 1000) ** power);
  if (bytes >= 1) return bytes;
  throw new InputError('ERGODIC_UPLOAD_LIMIT must be a size, such as 20GB or 512GiB');
}
