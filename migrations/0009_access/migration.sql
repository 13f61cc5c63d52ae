ALTER TABLE tokens ADD revoked_at timestamptz(3);

CREATE INDEX ON jobs (token_id, sequence);

CREATE TABLE imported_chains (
  chain_id text PRIMARY KEY,
  token_id integer NOT NULL REFERENCES tokens ON UPDATE CASCADE ON DELETE RESTRICT
);

-- Until now there was one token, so the imports are its own.
INSERT INTO imported_chains
SELECT DISTINCT chain_id, tokens.id FROM configurations, tokens WHERE job_id IS NULL AND name = 'ERGODIC_TOKEN';
