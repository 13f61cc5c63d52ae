-- Each view gains `ranks` as its last column. Replacing them keeps the views and grants that users have built on them.

CREATE OR REPLACE VIEW job_overview AS
SELECT
  jobs.id AS job_id, jobs.name AS job_name, kind, tags, state::text, seed,
  ensemble_id, chain_id, jobs.campaign_id,
  (SELECT name FROM campaigns WHERE id = jobs.campaign_id) AS campaign_name,
  point, replica,
  (SELECT parameters::jsonb FROM campaign_points WHERE campaign_id = jobs.campaign_id AND index = point) AS parameters,
  spec::jsonb, result::jsonb,
  CASE WHEN chain_id IS NOT NULL THEN coalesce((spec ->> 'thermalization')::integer, 0) END AS thermalization_steps,
  -- Only a chain has to checkpoint its last step.
  CASE WHEN state = 'completed' THEN step ELSE checkpoint_step END AS last_step,
  created_at, finished_at, ranks
FROM jobs;

-- Of the jobs that ran one chain and measured one observable, the furthest counts, and the oldest of several.
CREATE OR REPLACE VIEW counted_series AS
SELECT series.id AS series_id, series.name AS observable, job_overview.*
FROM series
JOIN job_overview USING (job_id)
WHERE last_step IS NOT NULL AND (chain_id IS NULL OR job_id = (
  SELECT twin.id FROM jobs AS twin
  WHERE twin.chain_id = job_overview.chain_id
    AND (SELECT id FROM series AS other WHERE other.job_id = twin.id AND other.name = series.name) IS NOT NULL
  ORDER BY twin.checkpoint_step DESC NULLS LAST, twin.sequence LIMIT 1
));

-- A job that measures a stored ensemble has that ensemble but no chain. Its steps are not the ensemble's own.
CREATE OR REPLACE VIEW counted_measurements AS
SELECT
  observable, step, value, coalesce(step <= thermalization_steps, false) AS thermalization,
  job_id, job_name, kind, tags, state,
  CASE WHEN chain_id IS NOT NULL THEN ensemble_id END AS ensemble_id,
  chain_id, campaign_id, campaign_name, point, replica, parameters, spec, ranks
FROM counted_series
JOIN measurements USING (series_id)
WHERE step <= last_step;
