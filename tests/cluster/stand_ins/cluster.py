"""A queue that really runs jobs, behind each stand-in's commands.

Its state is a JSON file in $STAND_IN_STATE. Files beside it inject faults:

    closed       jobs keep waiting
    down         the server is unreachable
    no-history   a job is no longer listed once it ends
    time-is-up   running jobs have reached their time limit
    max-queued   PBS accepts at most five jobs or elements from the user
    no-password  HPC Pack has no password for the user
    snapshot     what mqinfo prints
"""
import contextlib
import fcntl
import getpass
import json
import os
import signal
import subprocess
import sys
import tempfile
import time

STATE_DIRECTORY = os.environ['STAND_IN_STATE']
USER = getpass.getuser()
SLOTS = 8


def has_condition(name):
    return os.path.exists(os.path.join(STATE_DIRECTORY, name))


@contextlib.contextmanager
def open_queue():
    """Yields the queue's job and element rows. Starts ready jobs on exit."""
    with open(os.path.join(STATE_DIRECTORY, 'rows.json'), 'a+') as file:
        fcntl.flock(file, fcntl.LOCK_EX)
        file.seek(0)
        rows = json.loads(file.read() or '[]')
        yield rows
        start_ready_jobs(rows)
        file.truncate(0)
        json.dump(rows, file)


def add_job(rows, command, indices=(None,), **settings):
    """`variables` and the logs may use {id} and {index}. With a `delivery`,
    the logs are spooled, and written in that mode at the job's end. Returns
    the job's number."""
    number = max([row['id'] for row in rows], default=100) + 1
    for index in indices:
        rows.append(
            {
                'id': number,
                'index': index,
                'command': command,
                'folder': os.getcwd(),
                'cwd': os.getcwd(),
                'state': 'waiting',
                'held': False,
                'after': [],
                'cpus': 1,
                'limit': 0,
                'at_once': 0,
                'log': None,
                'error_log': None,
                'delivery': None,
                'submitted': time.time(),
                'started': 0,
                'ended': 0,
                'exit': None,
                'stop': None,
                'variables': {},
                'environment': {
                    'HOME': os.environ['HOME'],
                    'PATH': '/usr/bin:/bin',
                },
                'signals': [signal.SIGTERM],
                **settings,
            }
        )
    return number


def is_blocked(rows, row):
    return any(
        other['id'] == number
        and (
            other['state'] != 'ended'
            or (needs_success and other['exit'] != 0)
            or (row.get('needs_start') and not other['started'])
        )
        for number, needs_success in row['after']
        for other in rows
    )


def start_ready_jobs(rows):
    for row in rows:
        running = [other for other in rows if other['state'] == 'running']
        if (
            row['state'] != 'waiting'
            or row['held']
            or has_condition('closed')
            or is_blocked(rows, row)
            or sum(other['cpus'] for other in running) + row['cpus'] > SLOTS
            or 0
            < row['at_once']
            <= sum(other['id'] == row['id'] for other in running)
        ):
            continue
        row.update(state='running', started=time.time())
        subprocess.Popen(
            [sys.executable, '-B', __file__, json.dumps(row)],
            start_new_session=True,
            cwd='/',
            stdin=subprocess.DEVNULL,
            stdout=subprocess.DEVNULL,
            stderr=subprocess.DEVNULL,
        )


def get_stop_path(row):
    return os.path.join(STATE_DIRECTORY, f"stop-{row['id']}-{row['index']}")


def cancel_job(row):
    if row['state'] == 'running':
        open(get_stop_path(row), 'w').close()
    elif row['state'] != 'ended':
        row.update(state='ended', ended=time.time(), stop='cancel')


def is_stopping(row):
    return row['state'] == 'running' and os.path.exists(get_stop_path(row))


def format_log_path(row, key):
    path = row[key] or ''
    return path.replace('{id}', str(row['id'])).replace(
        '{index}', str(row['index'] or 0)
    )


def parse_indices(text):
    """Parses an index list such as 1-9:2,20."""
    indices = []
    for part in text.split(','):
        bounds, _, step = part.partition(':')
        first, _, last = bounds.partition('-')
        indices += range(int(first), int(last or first) + 1, int(step or 1))
    return indices


def spool_script(text):
    """Returns the path of the queue's own copy."""
    descriptor, path = tempfile.mkstemp(prefix='script-', dir=STATE_DIRECTORY)
    with open(descriptor, 'w') as script:
        script.write(text)
    os.chmod(path, 0o700)
    return path


def supervise_job(row):
    environment = {
        **row['environment'],
        'USER': USER,
        **{
            name: value
            for name, value in os.environ.items()
            if name.startswith('OMPI_MCA')
        },
        'OMPI_MCA_rmaps_base_oversubscribe': '1',
        **{
            name: value.format(**row)
            for name, value in row['variables'].items()
        },
    }
    command = [
        arg.replace('*', str(row['index'])) if row.get('sweep') else arg
        for arg in row['command']
    ]
    spool = os.path.join(STATE_DIRECTORY, f"spool-{row['id']}-{row['index']}")
    with open(spool + '.hosts', 'w') as hosts:
        hosts.write('localhost\n' * row['cpus'])
    for name in row.get('host_variables', []):
        environment[name] = hosts.name
    paths = {
        key: f'{spool}.{key}' if row['delivery'] else row[key] or os.devnull
        for key in ('log', 'error_log')
    }
    with open(paths['log'], 'a') as log, open(paths['error_log'], 'a') as err:
        job = subprocess.Popen(
            command,
            cwd=row['cwd'],
            env=environment,
            stdin=subprocess.DEVNULL,
            stdout=log,
            stderr=err if row['error_log'] else log,
            start_new_session=True,
        )
    stop = None
    while job.poll() is None and not stop:
        time.sleep(0.05)
        if os.path.exists(get_stop_path(row)) or not os.path.isdir(
            STATE_DIRECTORY
        ):
            stop = 'cancel'
        elif 0 < row['limit'] < time.time() - row['started'] or has_condition(
            'time-is-up'
        ):
            stop = 'time'
    for number in row['signals'] + [signal.SIGKILL] if stop else []:
        subprocess.run(['pkill', f'-{int(number)}', '-s', str(job.pid)])
        with contextlib.suppress(subprocess.TimeoutExpired):
            job.wait(2)
    for key in paths if row['delivery'] else []:
        if row[key]:
            with contextlib.suppress(OSError), open(paths[key], 'rb') as text:
                with open(format_log_path(row, key), row['delivery']) as log:
                    log.write(text.read())
    with open_queue() as rows:
        stored_row = next(
            other
            for other in rows
            if (other['id'], other['index']) == (row['id'], row['index'])
        )
        stored_row.update(
            state='ended', ended=time.time(), exit=job.wait(), stop=stop
        )


def exit_with_error(message, status=1):
    print(message, file=sys.stderr)
    sys.exit(status)


def split_options(args, switches):
    """Returns the options as pairs, and the remaining arguments."""
    options = []
    while args and args[0].startswith('-'):
        has_value = args[0] not in switches
        options.append((args[0], args[1] if has_value else ''))
        args = args[1 + has_value:]
    return options, args


def format_duration(seconds):
    return '%02d:%02d:%02d' % (
        seconds // 3600,
        seconds // 60 % 60,
        seconds % 60,
    )


def get_run_time(row):
    return (
        (row['ended'] or time.time()) - row['started'] if row['started'] else 0
    )


if __name__ == '__main__':
    supervise_job(json.loads(sys.argv[1]))
