-- The format of the job's directory. Every existing job has format 1.
ALTER TABLE jobs ADD COLUMN directory_format INTEGER NOT NULL DEFAULT 1;

-- "first_started" is the start of the first attempt, which differs from "started" after a requeue.
-- "earlier_runs" lists the jobs that "rerun --failed" continued, as TOKEN:START:END separated by spaces.
ALTER TABLE jobs ADD COLUMN first_started INTEGER;
ALTER TABLE jobs ADD COLUMN earlier_runs TEXT;
UPDATE jobs SET first_started = (SELECT min(time) FROM events WHERE job = jobs.key AND events.state = 'running')
    WHERE number > 0;

-- Identifies the array elements that the scheduler had stopped when the journal was last reconciled.
ALTER TABLE jobs ADD COLUMN stopped_elements_hash INTEGER;

CREATE INDEX jobs_by_profile ON jobs (profile, site) WHERE number > 0 AND destroyed_at = 0;
