-- The job store of release 1.0. Times are seconds since 1970.
-- "revision" counts write transactions; "number" is the last job number, which is never reused.
CREATE TABLE counters (revision INTEGER NOT NULL, number INTEGER NOT NULL);
INSERT INTO counters VALUES (0, 0);

-- "settings" is a profile's YAML, cut down to the connection and the scheduler.
-- "caught_up_at" is when its history and job folders were last searched for jobs not seen in its queue.
CREATE TABLE sites (
    key TEXT PRIMARY KEY, settings TEXT NOT NULL, polled_at INTEGER NOT NULL, caught_up_at INTEGER NOT NULL);

-- "number" is 0 for a job that was submitted some other way. A destroyed job keeps its row for a while,
-- so that history does not bring it back. "callback_step" counts the callbacks that have had their turn.
CREATE TABLE jobs (
    key INTEGER PRIMARY KEY AUTOINCREMENT, revision INTEGER NOT NULL, number INTEGER NOT NULL,
    site TEXT NOT NULL, profile TEXT, id TEXT, name TEXT, user TEXT, queue TEXT,
    state TEXT NOT NULL, native_state TEXT, note TEXT, remedy TEXT, exit_code INTEGER,
    submitted INTEGER, expected_start INTEGER, started INTEGER, ended INTEGER, time_limit INTEGER,
    cpus INTEGER, nodes TEXT, workdir TEXT, output_path TEXT, error_path TEXT,
    array_total INTEGER, array_finished INTEGER, array_failed INTEGER, array_running INTEGER, array_held INTEGER,
    first_task INTEGER, missing_since INTEGER, token TEXT, folder TEXT, command TEXT, script TEXT,
    record_lines INTEGER, cancel_requested INTEGER, destroyed_at INTEGER,
    request TEXT, own_workdir TEXT, kind TEXT, ranks INTEGER, gives_values INTEGER, journal_size INTEGER, first_failure TEXT,
    host TEXT, kept_tasks INTEGER, callbacks TEXT, callback_step INTEGER NOT NULL DEFAULT 0);
CREATE UNIQUE INDEX jobs_by_number ON jobs (number) WHERE number > 0;
CREATE UNIQUE INDEX jobs_by_token ON jobs (token) WHERE number > 0;
CREATE UNIQUE INDEX others_by_id ON jobs (site, id) WHERE number = 0;
CREATE INDEX jobs_by_state ON jobs (state, site, number, revision);
CREATE INDEX jobs_by_revision ON jobs (revision);
CREATE INDEX jobs_destroyed ON jobs (destroyed_at) WHERE destroyed_at > 0;
CREATE INDEX jobs_in_job_folders ON jobs (destroyed_at) WHERE own_workdir GLOB '*/job[0-9]*-*';
CREATE INDEX jobs_with_callbacks ON jobs (callback_step) WHERE callbacks <> '';

-- "state" is empty for a remark, such as a callback's failure.
CREATE TABLE events (job INTEGER NOT NULL, time INTEGER NOT NULL, state TEXT NOT NULL, note TEXT);
CREATE INDEX events_by_job ON events (job);

-- Those whose callback has not had its turn.
CREATE TABLE task_events (job INTEGER NOT NULL, task INTEGER NOT NULL, state TEXT NOT NULL, exit_code INTEGER);
CREATE INDEX task_events_by_job ON task_events (job);

CREATE TRIGGER state_events AFTER UPDATE OF state ON jobs WHEN new.state <> old.state BEGIN
    -- A start or an end may be seen long after it happened.
    INSERT INTO events VALUES (new.key, CASE
        WHEN new.ended > 0 THEN new.ended
        WHEN new.state = 'running' AND new.started > old.started THEN new.started
        ELSE strftime('%s') END, new.state, new.note);
END;
