ALTER TABLE jobs ADD COLUMN ranks integer NOT NULL DEFAULT 1;

ALTER TABLE attempts
  ADD COLUMN ranks integer NOT NULL DEFAULT 1,
  ADD COLUMN other_slots integer[] NOT NULL DEFAULT '{}';
