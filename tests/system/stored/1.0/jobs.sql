BEGIN TRANSACTION;
CREATE TABLE counters (revision INTEGER NOT NULL, number INTEGER NOT NULL);
INSERT INTO "counters" VALUES(13,4);
CREATE TABLE events (job INTEGER NOT NULL, time INTEGER NOT NULL, state TEXT NOT NULL, note TEXT);
INSERT INTO "events" VALUES(1,1799445706,'queued','');
INSERT INTO "events" VALUES(1,1799445706,'running','');
INSERT INTO "events" VALUES(1,1799445706,'failed','Exited with code 3');
INSERT INTO "events" VALUES(2,1799445706,'queued','');
INSERT INTO "events" VALUES(2,1799445707,'finishing','');
INSERT INTO "events" VALUES(2,1799445707,'finished','');
INSERT INTO "events" VALUES(3,1799445716,'queued','');
INSERT INTO "events" VALUES(3,1799445716,'running','');
INSERT INTO "events" VALUES(3,1799445717,'finished','');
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
INSERT INTO "jobs" VALUES(1,4,1,'c3047bed5086d086','local','1','batch','researcher','direct','failed','exited','Exited with code 3','Its errors, in the log, should say why.',3,1799445706,0,1799445706,1799445706,0,1,'node1','/home/researcher/batchdeck/job1-sb4kzvuionxn','','',0,0,0,0,0,0,0,'sb4kzvuionxn','/home/researcher/batchdeck/job1-sb4kzvuionxn','sh -c ''echo out; echo err >&2; exit 3''','#!/bin/bash -l

set +eux
cd "$HOME"/batchdeck/job1-sb4kzvuionxn || exit
export BATCHDECK_JOB=job1 BATCHDECK_FOLDER=$PWD BATCHDECK_TASK=1
PATH=${BATCHDECK_PATH:+$BATCHDECK_PATH:}$PATH
exec >>stdout.log 2>>stderr.log
batchdeck_note() { echo "$(date +%s) $*" >>"$BATCHDECK_FOLDER/record"; }
trap ''batchdeck_note signal'' TERM
batchdeck_note start "$BATCHDECK_DIRECT_ID" "$HOSTNAME"
(
    cd /home/researcher || exit
    batchdeck_note run "$(wc -c <"$BATCHDECK_FOLDER/stdout.log")"
    exec -- sh -c ''echo out; echo err >&2; exit 3''
)
status=$?
batchdeck_note exit $status
(exit $status)
',3,0,0,'format: 1
profile: "local"
folder: "/home/researcher"
command: ["sh", "-c", "echo out; echo err >&2; exit 3"]
name: "batch"
','/home/researcher','batch',0,0,0,'','',0,'',0);
INSERT INTO "jobs" VALUES(2,8,2,'c3047bed5086d086','local','2','tasks','researcher','direct','finished','','','',0,1799445706,0,1799445706,1799445707,0,2,'node1','/home/researcher/batchdeck/job2-ucj9kc11gosa','','',2,2,0,0,0,1,0,'ucj9kc11gosa','/home/researcher/batchdeck/job2-ucj9kc11gosa','echo','#!/bin/bash -l

set +eux
cd "$HOME"/batchdeck/job2-ucj9kc11gosa || exit
export BATCHDECK_JOB=job2 BATCHDECK_FOLDER=$PWD BATCHDECK_TASK=1
PATH=${BATCHDECK_PATH:+$BATCHDECK_PATH:}$PATH
exec >>stdout.log 2>>stderr.log
. .batchdeck/tasks.sh
batchdeck_choose() {
    batchdeck_command=(echo "${batchdeck_fields[@]}")
}
trap : TERM
(
    batchdeck_begin 2 any
    cd /home/researcher || exit
    batchdeck_run_tasks 0 0 keep
)
',0,0,0,'format: 1
profile: "local"
folder: "/home/researcher"
command: ["echo"]
name: "tasks"
range: "1:2"
','/home/researcher','tasks',0,0,174,'','',0,'',0);
INSERT INTO "jobs" VALUES(3,12,3,'c3047bed5086d086','local','3','pool','researcher','direct','finished','exited','','',0,1799445716,0,1799445716,1799445717,0,1,'node1','/home/researcher/batchdeck/job3-zx8v74nwf7j3','','',3,3,0,0,0,1,0,'zx8v74nwf7j3','/home/researcher/batchdeck/job3-zx8v74nwf7j3','f.py','#!/bin/bash -l

set +eux
cd "$HOME"/batchdeck/job3-zx8v74nwf7j3 || exit
export BATCHDECK_JOB=job3 BATCHDECK_FOLDER=$PWD BATCHDECK_TASK=1
PATH=${BATCHDECK_PATH:+$BATCHDECK_PATH:}$PATH
exec >>stdout.log 2>>stderr.log
batchdeck_note() { echo "$(date +%s) $*" >>"$BATCHDECK_FOLDER/record"; }
trap ''batchdeck_note signal'' TERM
batchdeck_note start "$BATCHDECK_DIRECT_ID" "$HOSTNAME"
(
    cd /home/researcher || exit
    . "$BATCHDECK_FOLDER/.batchdeck/runner.sh" .runner/9c83a3996789
    batchdeck_work() {
        bash "$BATCHDECK_FOLDER/.batchdeck/hand_over.sh" functions 3 0 0 keep 0 env BATCHDECK_FILE=/home/researcher/f.py BATCHDECK_FUNCTION='''' BATCHDECK_ARGS='''' BATCHDECK_INPUT_TYPE=numbers python3 -u "$BATCHDECK_FOLDER/.batchdeck/batchdeck_worker.py"
    }
    declare -f batchdeck_work >"$BATCHDECK_FOLDER/.batchdeck/front"
    export BATCHDECK_WORKERS=1
    export OMPI_ALLOW_RUN_AS_ROOT="${OMPI_ALLOW_RUN_AS_ROOT-1}"
    export OMPI_ALLOW_RUN_AS_ROOT_CONFIRM="${OMPI_ALLOW_RUN_AS_ROOT_CONFIRM-1}"
    export OMPI_MCA_mpi_yield_when_idle="${OMPI_MCA_mpi_yield_when_idle-1}"
    export OMPI_MCA_rmaps_base_oversubscribe="${OMPI_MCA_rmaps_base_oversubscribe-1}"
    export PRTE_MCA_rmaps_default_mapping_policy="${PRTE_MCA_rmaps_default_mapping_policy-:oversubscribe}"
    export OMPI_MCA_hwloc_base_binding_policy="${OMPI_MCA_hwloc_base_binding_policy-none}"
    export PRTE_MCA_hwloc_default_binding_policy="${PRTE_MCA_hwloc_default_binding_policy-none}"
    batchdeck_note run "$(wc -c <"$BATCHDECK_FOLDER/stdout.log")"
    exec bash "$BATCHDECK_FOLDER/.batchdeck/pool.sh" 1 0 0 mpirun -n 2
)
status=$?
rm -f .batchdeck/environment
[ $status = 0 ] || batchdeck_note error "$(cat task-output/*.error 2>/dev/null | head -n 1)"
batchdeck_note exit $status
(exit $status)
',3,0,0,'format: 1
profile: "local"
folder: "/home/researcher"
name: "pool"
function: "f.py"
range: "1:3"
pool: "1"
','/home/researcher','pool',1,1,332,'','',0,'',0);
INSERT INTO "jobs" VALUES(4,13,4,'c3047bed5086d086','local','','draft','','','draft','','Not submitted yet','Release it to submit it.',NULL,1799445717,0,0,0,0,1,'','','','',0,0,0,0,0,0,0,'lcbin5m79h6h','','echo later','#!/bin/bash -l

set +eux
cd "$HOME"/batchdeck/job4-lcbin5m79h6h || exit
export BATCHDECK_JOB=job4 BATCHDECK_FOLDER=$PWD BATCHDECK_TASK=1
PATH=${BATCHDECK_PATH:+$BATCHDECK_PATH:}$PATH
exec >>stdout.log 2>>stderr.log
batchdeck_note() { echo "$(date +%s) $*" >>"$BATCHDECK_FOLDER/record"; }
trap ''batchdeck_note signal'' TERM
batchdeck_note start "$BATCHDECK_DIRECT_ID" "$HOSTNAME"
(
    cd /home/researcher || exit
    batchdeck_note run "$(wc -c <"$BATCHDECK_FOLDER/stdout.log")"
    exec -- echo later
)
status=$?
batchdeck_note exit $status
(exit $status)
',0,0,0,'format: 1
profile: "local"
folder: "/home/researcher"
command: ["echo", "later"]
name: "draft"
','/home/researcher','batch',0,0,0,'','',0,'',0);
CREATE TABLE sites (
    key TEXT PRIMARY KEY, settings TEXT NOT NULL, polled_at INTEGER NOT NULL, caught_up_at INTEGER NOT NULL);
INSERT INTO "sites" VALUES('c3047bed5086d086','format: 1
name: "local"
scheduler:
  type: "direct"
  storage: "~/batchdeck"
  poll_interval: "30s"
',1799445717,0);
CREATE TABLE task_events (job INTEGER NOT NULL, task INTEGER NOT NULL, state TEXT NOT NULL, exit_code INTEGER);
CREATE UNIQUE INDEX jobs_by_number ON jobs (number) WHERE number > 0;
CREATE UNIQUE INDEX jobs_by_token ON jobs (token) WHERE number > 0;
CREATE UNIQUE INDEX others_by_id ON jobs (site, id) WHERE number = 0;
CREATE INDEX jobs_by_state ON jobs (state, site, number, revision);
CREATE INDEX jobs_by_revision ON jobs (revision);
CREATE INDEX jobs_with_callbacks ON jobs (callback_step) WHERE callbacks <> '';
CREATE INDEX events_by_job ON events (job);
CREATE INDEX task_events_by_job ON task_events (job);
CREATE TRIGGER state_events AFTER UPDATE OF state ON jobs WHEN new.state <> old.state BEGIN
    -- A start or an end may be seen long after it happened.
    INSERT INTO events VALUES (new.key, CASE
        WHEN new.ended > 0 THEN new.ended
        WHEN new.state = 'running' AND new.started > old.started THEN new.started
        ELSE strftime('%s') END, new.state, new.note);
END;
DELETE FROM "sqlite_sequence";
INSERT INTO "sqlite_sequence" VALUES('jobs',4);
COMMIT;
PRAGMA user_version = 1;
