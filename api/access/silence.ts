/** Tells a database that has gone silent from one that is busy with the queries ahead in line. */
import type { Store } from '../../src/platform/store/store.js';

/** Silence is counted in looks, so a while in which this process itself was too busy to listen counts once. */
const LOOKS = 10;

/** Gives the function that gives up on a query once the database has answered none at all for `seconds`. */
export function watchForSilence({ pool }: Store, seconds: number) {
  let answers = 0;
  pool.on('release', (error?: Error) => {
    if (!error) answers++;
  });

  return <T>(query: Promise<T>): Promise<T> =>
    new Promise((resolve, reject) => {
      let answersSeen = answers;
      let silentLooks = 0;
      const timer = setInterval(
        () => {
          silentLooks = answers === answersSeen ? silentLooks + 1 : 0;
          answersSeen = answers;
          if (silentLooks < LOOKS) return;
          clearInterval(timer);
          reject(new Error(`the database did not answer within ${seconds} s`));
        },
        (1000 * seconds) / LOOKS,
      );
      void query.then(resolve, reject).finally(() => clearInterval(timer));
    });
}
