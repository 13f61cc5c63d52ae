ALTER TABLE jobs
  ADD COLUMN last_batch bigint NOT NULL DEFAULT 0,
  ADD COLUMN declined_by text[] NOT NULL DEFAULT '{}',
  ADD COLUMN declined_because text;

ALTER TABLE installation
  ADD COLUMN reached_at timestamptz(3) NOT NULL DEFAULT clock_timestamp(),
  ADD COLUMN reachable_since timestamptz(3) NOT NULL DEFAULT clock_timestamp();

ALTER TABLE attempts ADD COLUMN slot integer;

ALTER TABLE checkpoints ADD COLUMN seconds double precision;
