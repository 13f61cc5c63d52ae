/** All that the use cases know of the queue. It wakes slots, one for each dispatch; the database decides who runs what. */

/** One occasion of a job's being queued. */
export interface Dispatch {
  id: string;
  dispatch: number;
  priority: number;
}

export interface Consumer {
  /** Takes no more, and resolves once the dispatch in hand has been dealt with. */
  close(): Promise<void>;
}

export interface Queues {
  /** Adds those that the queue does not already hold. */
  offer(queue: string, dispatches: readonly Dispatch[]): Promise<void>;
  /** Removes one, unless it is gone or in a consumer's hands. */
  withdraw(queue: string, dispatch: Dispatch): Promise<void>;
  /** How many the queue holds, including those in a consumer's hands. */
  size(queue: string): Promise<number>;
  /** One at a time: by priority, then in order of arrival. A dispatch is gone once `take` has settled. */
  consume(queue: string, take: (dispatch: Dispatch) => Promise<void>): Consumer;
  close(): Promise<void>;
}
