/** The register of runners. An entry lasts for one lease, unless its runner renews it. */
import { hostname } from 'node:os';
import type { DeviceLimits } from '../compute/description.js';
import { VERSION } from '../version.js';
import type { Platform } from './platform.js';
import { classesOf, type OfferedDevice, type ResourceClass, type Sharing } from './queue/resource-class.js';
import type { RunnerResource } from './runner-resources.js';
import type { Store } from './store/store.js';

export interface SlotDevice extends OfferedDevice, Sharing {
  limits?: DeviceLimits | undefined;
  /** Why it is out of service, or offers only a part of its memory. */
  trouble?: string | undefined;
}

export interface ConnectedSlot {
  runnerId: string;
  slot: number;
  device: SlotDevice;
}

/** Gives how many of the live runners of its release started before this one. */
export async function announceRunner(
  platform: Platform,
  id: string,
  devices: SlotDevice[],
): Promise<{ elders: number }> {
  const [standing] = await platform.db.$queryRaw<[{ elders: number }]>`
    INSERT INTO runners (id, host, pid, version, devices, lease_expires_at)
    VALUES (${id}::uuid, ${hostname()}, ${process.pid}, ${VERSION}, ${JSON.stringify(devices)}::json,
            clock_timestamp() + make_interval(secs => ${platform.leaseMs / 1000}))
    ON CONFLICT (id) DO UPDATE SET lease_expires_at = excluded.lease_expires_at, devices = excluded.devices
    RETURNING (SELECT count(*)::int FROM runners AS other
               WHERE other.started_at < runners.started_at AND other.lease_expires_at > now()
                 AND other.devices -> 0 ->> 'reader' = runners.devices -> 0 ->> 'reader') AS elders`;
  return standing;
}

export async function withdrawRunner({ db }: Store, id: string): Promise<void> {
  await db.runner.deleteMany({ where: { id } });
}

export async function forgetSilentRunners({ db }: Store): Promise<void> {
  await db.$executeRaw`DELETE FROM runners WHERE lease_expires_at < now()`;
}

export async function connectedSlots({ pool }: Store): Promise<ConnectedSlot[]> {
  const { rows } = await pool.query<{ id: string; devices: SlotDevice[] }>('SELECT id, devices FROM runners');
  return rows.flatMap(({ id, devices }) => devices.map((device, slot) => ({ runnerId: id, slot, device })));
}

export async function connectedClasses(store: Store): Promise<ResourceClass[]> {
  return classesOf((await connectedSlots(store)).map(({ device }) => device));
}

export async function listRunners({ db }: Store): Promise<RunnerResource[]> {
  const runners = await db.runner.findMany({ orderBy: { startedAt: 'asc' } });
  const attempts = await db.attempt.findMany({ where: { leaseExpiresAt: { not: null } } });
  return runners.map(({ id, host, pid, version, devices, startedAt }) => {
    const own = attempts.filter(({ runnerId }) => runnerId === id);
    return {
      id,
      host,
      pid,
      version,
      // What a runner can read concerns only the queue.
      devices: (devices as unknown as SlotDevice[]).map((device) => ({ ...device, reader: undefined })),
      jobs: own.map(({ jobId }) => jobId),
      busySlots: new Set(own.flatMap(({ slot, otherSlots }) => [slot, ...otherSlots])).size,
      startedAt: startedAt.toISOString(),
    };
  });
}
