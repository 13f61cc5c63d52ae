import { Prisma } from '../store/generated/client.js';
import { devicesOf, type ResourceClass } from './resource-class.js';

/** The condition on `jobs` under which one is ready, and `fits` the class. */
export function readyFor({ device, ranks, reader }: ResourceClass): Prisma.Sql {
  return Prisma.sql`
    state = 'queued' AND NOT held AND NOT awaiting AND ranks <= ${ranks.most}
    AND memory_bytes <= ${device.memoryBytes}::bigint / (1 + (ranks - 1) / ${devicesOf(ranks)}::int)
    AND largest_buffer_bytes <= ${device.largestBufferBytes} AND ${reader} <> ALL(declined_by)`;
}
