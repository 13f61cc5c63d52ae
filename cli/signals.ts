/** npm and other wrappers pass on a Ctrl-C that the terminal has already delivered, so it arrives twice. */
const ECHO_MS = 1000;

/**
 * Aborts at the first SIGINT, SIGTERM or SIGHUP, so that the command can end in good order.
 * A later SIGINT is a person who will not wait, and ends the process at once.
 */
export function stopSignal(): AbortSignal {
  const controller = new AbortController();
  let firstAt: number | undefined;
  function stop(signal: NodeJS.Signals): void {
    firstAt ??= performance.now();
    if (signal === 'SIGINT' && performance.now() - firstAt > ECHO_MS) process.exit(1);
    controller.abort(new Error(`stopped by ${signal}`));
  }
  process.on('SIGINT', stop).on('SIGTERM', stop);
  // Node undoes nohup's work as it starts, so a hang-up is ignored here when there is no terminal to lose.
  process.on('SIGHUP', process.stderr.isTTY ? stop : () => undefined);
  return controller.signal;
}
