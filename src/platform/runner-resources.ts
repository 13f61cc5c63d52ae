/** What the service shows of runners and their devices. */
import Type, { type Static } from 'typebox';
import { BACKEND_NAMES } from '../compute/description.js';
import { time } from './resources.js';

export const deviceSchema = Type.Object(
  {
    backend: Type.Enum(BACKEND_NAMES),
    name: Type.String(),
    compiler: Type.String(),
    memoryBytes: Type.Number(),
    largestBufferBytes: Type.Number(),
    threads: Type.Optional(Type.Integer()),
  },
  { title: 'Device' },
);

export const limitsSchema = Type.Object(
  {
    bytesPerSecond: Type.Number({ description: 'Read plus written, in a copy.' }),
    flopsPerSecond: Type.Number({ description: 'In single precision.' }),
  },
  { description: 'The most that the device does, as measured briefly when it was opened.' },
);

export const measuredDeviceSchema = Type.Object({
  ...deviceSchema.properties,
  limits: Type.Optional(limitsSchema),
});

const slotSchema = Type.Object({
  ...measuredDeviceSchema.properties,
  jobsAtOnce: Type.Optional(
    Type.Integer({ description: 'How many small jobs may share the slot; 0 while it is out of service.' }),
  ),
  ranks: Type.Optional(
    Type.Object(
      {
        most: Type.Integer({ description: 'In one job.' }),
        slots: Type.Integer({ description: 'Of this runner, which they may hold.' }),
        nodes: Type.Integer({ description: 'That its launcher can use, each with as many slots.' }),
      },
      { description: 'Absent where the runner starts no job of several ranks.' },
    ),
  ),
  trouble: Type.Optional(
    Type.String({ description: 'Why it is out of service, or offers only a part of its memory.' }),
  ),
});

export const runnerSchema = Type.Object({
  id: Type.String({ format: 'uuid' }),
  host: Type.String(),
  pid: Type.Integer(),
  version: Type.String(),
  devices: Type.Array(slotSchema, {
    description: 'One for each slot, with the memory it may use.',
  }),
  jobs: Type.Array(Type.String(), { description: 'The ids of the jobs that it is running.' }),
  busySlots: Type.Integer({
    description: 'Small jobs may share one slot, and a job of several ranks holds several.',
  }),
  startedAt: time,
});
export type RunnerResource = Static<typeof runnerSchema>;
