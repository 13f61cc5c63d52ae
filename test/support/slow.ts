/** The options of a test that `npm test` leaves to `npm run test:slow`, as it takes long or needs MPI. CI runs both. */
export const SLOW = { tags: ['slow'] };
