const TICK_MS = 100;

/**
 * Tells an endless loop in another thread from a machine that is slow. It barks once the waits that it is shown add up
 * to `seconds`, both by its own ticks and in the process's CPU time. A process that is suspended or starved gains
 * neither, so a sound file is not refused for that. Its timer also keeps the process alive.
 */
export class Watchdog {
  private isWaiting = false;
  private readonly timer: NodeJS.Timeout;

  constructor(seconds: number, bark: () => void) {
    let [ticks, cpuMicroseconds] = [0, 0];
    let earlier = process.cpuUsage();
    this.timer = setInterval(() => {
      const { user, system } = process.cpuUsage(earlier);
      earlier = process.cpuUsage();
      if (!this.isWaiting) return;
      ticks++;
      cpuMicroseconds += user + system;
      if (ticks * TICK_MS >= 1e3 * seconds && cpuMicroseconds >= 1e6 * seconds) bark();
    }, TICK_MS);
  }

  async during<T>(wait: Promise<T>): Promise<T> {
    this.isWaiting = true;
    try {
      return await wait;
    } finally {
      this.isWaiting = false;
    }
  }

  stop(): void {
    clearInterval(this.timer);
  }
}
