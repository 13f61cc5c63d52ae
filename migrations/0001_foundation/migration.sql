-- prisma/schema.prisma says what the tables and columns mean. Names of constraints and indexes are Prisma's.

CREATE TABLE installation (
  id uuid PRIMARY KEY DEFAULT gen_random_uuid()
);
INSERT INTO installation DEFAULT VALUES;

CREATE TABLE tokens (
  id         serial PRIMARY KEY,
  name       text NOT NULL UNIQUE,
  sha256     text NOT NULL UNIQUE,
  role       text NOT NULL,
  created_at timestamptz(3) NOT NULL DEFAULT clock_timestamp()
);

CREATE TABLE blobs (
  id         uuid PRIMARY KEY DEFAULT gen_random_uuid(),
  store      text NOT NULL,
  expires_at timestamptz(3)
);
CREATE INDEX ON blobs (expires_at);

CREATE TABLE blob_chunks (
  blob_id  uuid NOT NULL REFERENCES blobs ON UPDATE CASCADE ON DELETE CASCADE,
  position integer NOT NULL,
  data     bytea NOT NULL,
  PRIMARY KEY (blob_id, position)
);
-- Fields of doubles do not compress, and part of an uncompressed value can be read without the rest.
ALTER TABLE blob_chunks ALTER COLUMN data SET STORAGE EXTERNAL;

CREATE TABLE files (
  id         text PRIMARY KEY,
  bytes      bigint NOT NULL,
  blob_id    uuid NOT NULL UNIQUE REFERENCES blobs ON UPDATE CASCADE ON DELETE RESTRICT,
  created_at timestamptz(3) NOT NULL DEFAULT clock_timestamp()
);

CREATE TABLE ensembles (
  id         text PRIMARY KEY,
  kind       text NOT NULL,
  key        jsonb NOT NULL,
  created_at timestamptz(3) NOT NULL DEFAULT clock_timestamp()
);

CREATE TYPE job_state AS ENUM ('queued', 'running', 'paused', 'completed', 'failed', 'cancelled');

-- Documents are json rather than jsonb, so that their keys keep their order.
-- The fill factor leaves room for progress to be updated without touching the indexes.
CREATE TABLE jobs (
  id                   uuid PRIMARY KEY DEFAULT gen_random_uuid(),
  sequence             bigserial UNIQUE,
  kind                 text NOT NULL,
  name                 text,
  tags                 text[],
  seed                 bigint NOT NULL,
  priority             integer NOT NULL,
  checkpoint_every     integer,
  spec                 json NOT NULL,
  version              text NOT NULL,
  ensemble_id          text REFERENCES ensembles ON UPDATE CASCADE ON DELETE SET NULL,
  token_id             integer NOT NULL REFERENCES tokens ON UPDATE CASCADE ON DELETE RESTRICT,
  idempotency_key      text,
  request_sha256       text,
  memory_bytes         bigint NOT NULL,
  largest_buffer_bytes bigint NOT NULL,
  state                job_state NOT NULL DEFAULT 'queued',
  requested_state      job_state,
  dispatch             integer NOT NULL DEFAULT 1,
  attempt_count        integer NOT NULL DEFAULT 0,
  crashes              integer NOT NULL DEFAULT 0,
  step                 integer NOT NULL DEFAULT 0,
  total_steps          integer NOT NULL,
  result               json,
  error                json,
  timings              json,
  created_at           timestamptz(3) NOT NULL DEFAULT clock_timestamp(),
  queued_at            timestamptz(3) NOT NULL DEFAULT clock_timestamp(),
  started_at           timestamptz(3),
  finished_at          timestamptz(3),
  UNIQUE (token_id, idempotency_key)
) WITH (fillfactor = 85);
CREATE INDEX ON jobs (state, priority DESC, sequence);
CREATE INDEX ON jobs (state, sequence);
CREATE INDEX ON jobs (kind, sequence);
CREATE INDEX ON jobs USING gin (tags);
CREATE INDEX ON jobs (ensemble_id);

CREATE TYPE attempt_outcome AS ENUM ('completed', 'failed', 'stopped', 'crashed');

CREATE TABLE attempts (
  job_id            uuid NOT NULL REFERENCES jobs ON UPDATE CASCADE ON DELETE CASCADE,
  number            integer NOT NULL,
  runner_id         uuid NOT NULL,
  host              text NOT NULL,
  device            json NOT NULL,
  version           text NOT NULL,
  resumed_from_step integer NOT NULL DEFAULT 0,
  lease_expires_at  timestamptz(3),
  outcome           attempt_outcome,
  started_at        timestamptz(3) NOT NULL DEFAULT clock_timestamp(),
  ended_at          timestamptz(3),
  PRIMARY KEY (job_id, number)
);
CREATE INDEX ON attempts (lease_expires_at);

CREATE TABLE job_inputs (
  job_id  uuid NOT NULL REFERENCES jobs ON UPDATE CASCADE ON DELETE CASCADE,
  field   text NOT NULL,
  file_id text NOT NULL REFERENCES files ON UPDATE CASCADE ON DELETE RESTRICT,
  PRIMARY KEY (job_id, field)
);
CREATE INDEX ON job_inputs (file_id);

CREATE TABLE job_outputs (
  id      bigserial PRIMARY KEY,
  job_id  uuid NOT NULL REFERENCES jobs ON UPDATE CASCADE ON DELETE CASCADE,
  name    text NOT NULL,
  role    text NOT NULL,
  step    integer NOT NULL,
  file_id text NOT NULL REFERENCES files ON UPDATE CASCADE ON DELETE RESTRICT,
  UNIQUE (job_id, name)
);
CREATE INDEX ON job_outputs (file_id);

CREATE TABLE configurations (
  id          bigserial PRIMARY KEY,
  ensemble_id text NOT NULL REFERENCES ensembles ON UPDATE CASCADE ON DELETE RESTRICT,
  job_id      uuid NOT NULL REFERENCES jobs ON UPDATE CASCADE ON DELETE CASCADE,
  step        integer NOT NULL,
  file_id     text NOT NULL REFERENCES files ON UPDATE CASCADE ON DELETE RESTRICT,
  UNIQUE (job_id, step)
);
CREATE INDEX ON configurations (ensemble_id, id);
CREATE INDEX ON configurations (file_id);

CREATE TABLE checkpoints (
  job_id     uuid NOT NULL REFERENCES jobs ON UPDATE CASCADE ON DELETE CASCADE,
  step       integer NOT NULL,
  bytes      bigint NOT NULL,
  sha256     text NOT NULL,
  blob_id    uuid NOT NULL UNIQUE REFERENCES blobs ON UPDATE CASCADE ON DELETE RESTRICT,
  created_at timestamptz(3) NOT NULL DEFAULT clock_timestamp(),
  PRIMARY KEY (job_id, step)
);

CREATE TABLE series (
  id     serial PRIMARY KEY,
  job_id uuid NOT NULL REFERENCES jobs ON UPDATE CASCADE ON DELETE CASCADE,
  name   text NOT NULL,
  UNIQUE (job_id, name)
);

CREATE TABLE measurements (
  series_id integer NOT NULL REFERENCES series ON UPDATE CASCADE ON DELETE CASCADE,
  step      integer NOT NULL,
  value     double precision NOT NULL,
  PRIMARY KEY (series_id, step)
);

CREATE TABLE logs (
  id      bigserial,
  job_id  uuid NOT NULL REFERENCES jobs ON UPDATE CASCADE ON DELETE CASCADE,
  time    timestamptz(3) NOT NULL DEFAULT clock_timestamp(),
  level   text NOT NULL,
  message text NOT NULL,
  PRIMARY KEY (job_id, id)
);

CREATE TABLE runners (
  id               uuid PRIMARY KEY,
  host             text NOT NULL,
  pid              integer NOT NULL,
  version          text NOT NULL,
  devices          json NOT NULL,
  started_at       timestamptz(3) NOT NULL DEFAULT clock_timestamp(),
  lease_expires_at timestamptz(3) NOT NULL
);
