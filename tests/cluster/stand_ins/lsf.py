"""bsub and its relatives, as LSF 10.1 documents them."""
import json
import os
import re
import shlex
import signal
import sys
import time

import cluster
from cluster import exit_with_error

SWITCHES = ['-H', '-N', '-ti', '-hl']


def bsub(rows, args):
    pairs, command = cluster.split_options(args, SWITCHES)
    script = ' '.join(command) or sys.stdin.read()
    directive_args = [
        arg
        for line in ([] if command else script.splitlines())
        if line.startswith('#BSUB')
        for arg in shlex.split(line)[1:]
    ]
    options = dict(cluster.split_options(directive_args, SWITCHES)[0] + pairs)
    unknown = set(options) - {
        *'-J -q -P -u -N -W -n -R -M -gpu -w -ti -H -o -oo -e -m -hl'.split()
    }
    if unknown:
        exit_with_error(
            f'{unknown.pop()}: Illegal option. Job not submitted.', 255
        )
    if options.get('-q', 'main') != 'main':
        exit_with_error(
            f"{options['-q']}: No such queue. Job not submitted.", 255
        )
    name = re.fullmatch(
        r'(.*?)(?:\[([\d,:-]+)\](?:%(\d+))?)?',
        options.get('-J', 'job'),
        re.DOTALL,
    )
    indices = cluster.parse_indices(name[2]) if name[2] else [None]
    if (indices[-1] or 0) > 20:
        exit_with_error('Job array index too large. Job not submitted.', 255)

    def get_log_path(path):
        return os.path.abspath(
            path.replace('%J', '{id}').replace('%I', '{index}')
        )

    number = cluster.add_job(
        rows,
        ['/bin/sh', '-c', 'exec "$0"', cluster.spool_script(script)],
        indices,
        name=name[1],
        at_once=int(name[3] or 0),
        held='-H' in options,
        limit=int(options.get('-W', 0)) * 60,
        cpus=int(options.get('-n', 1)),
        log=get_log_path(options.get('-oo', options.get('-o', os.devnull))),
        error_log=get_log_path(options['-e']) if '-e' in options else None,
        delivery='wb' if '-oo' in options else 'ab',
        host_variables=['LSB_DJOB_HOSTFILE'],
        environment=dict(os.environ),
        after=[
            (int(match[2]), match[1] == 'done')
            for match in re.finditer(
                r'(done|ended)\((\d+)\)', options.get('-w', '')
            )
        ],
        variables={'LSB_JOBID': '{id}', 'LSB_JOBINDEX': '{index}'},
        signals=[signal.SIGINT, signal.SIGTERM],
    )
    print(
        f"Job <{number}> is submitted to "
        f"{'queue' if '-q' in options else 'default queue'} <main>."
    )


def get_fields(rows, row):
    def format_date(seconds):
        return (
            time.strftime('%b %e %H:%M %Y', time.localtime(seconds))
            if seconds
            else ''
        )

    code = row['exit'] if (row['exit'] or 0) >= 0 else 128 - row['exit']
    state = {
        'waiting': 'PSUSP' if row['held'] else 'PEND',
        'running': 'RUN',
        'ended': 'DONE' if code == 0 and not row['stop'] else 'EXIT',
    }[row['state']]
    pending_reason = (
        'Job dependency condition not satisfied;'
        if cluster.is_blocked(rows, row)
        else 'Not enough job slot(s): 1 host;'
    )
    return {
        'jobid': row['id'],
        'jobindex': row['index'] or 0,
        'user': cluster.USER,
        'queue': 'main',
        'stat': state,
        'job_name': row['name']
        + (f"[{row['index']}]" if row['index'] else ''),
        'exit_code': code or '',
        'exit_reason': {
            'cancel': 'TERM_OWNER: job killed by owner',
            None: '',
            'time': 'TERM_RUNLIMIT: job killed after reaching LSF '
            'run time limit',
        }[row['stop']],
        'pend_reason': pending_reason * (state == 'PEND'),
        'submit_time': format_date(row['submitted']),
        'start_time': format_date(row['started']),
        'finish_time': format_date(row['ended']) + ' L' * bool(row['ended']),
        'nreq_slot': row['cpus'],
        'runtimelimit': cluster.format_duration(row['limit'])
        * bool(row['limit']),
        'exec_host': 'n1' * bool(row['started']),
        'sub_cwd': row['folder'].replace(os.environ['HOME'], '$HOME'),
        'output_file': cluster.format_log_path(row, 'log'),
        'error_file': cluster.format_log_path(row, 'error_log'),
        'cpu_used': '00:00:01',
        'max_mem': '5 Mbytes',
        'run_time': cluster.format_duration(cluster.get_run_time(row)),
    }


def print_json(command, count, records):
    records = [
        {name.upper(): str(value) for name, value in record.items()}
        for record in records
    ]
    print(
        json.dumps(
            {'COMMAND': command, count: len(records), 'RECORDS': records},
            indent=2,
            ensure_ascii=False,
        )
    )


def find_rows(rows, arg):
    return [
        row
        for row in rows
        if arg in (str(row['id']), f"{row['id']}[{row['index']}]")
    ]


def bjobs(rows, args):
    pairs, ids = cluster.split_options(
        args, ['-a', '-hms', '-json', '-noheader']
    )
    options = dict(pairs)
    visible_rows = [
        row
        for row in rows
        if row['state'] != 'ended'
        or ('-a' in options and not cluster.has_condition('no-history'))
    ]
    listed = (
        [row for arg in ids for row in find_rows(visible_rows, arg)]
        if ids
        else visible_rows
    )
    records = [
        {name: get_fields(rows, row)[name] for name in options['-o'].split()}
        for row in listed
    ]
    if '-json' not in options:
        print(
            *(' '.join(map(str, record.values())) for record in records),
            sep='\n',
        )
        return
    print_json(
        'bjobs',
        'JOBS',
        records
        + [
            {'jobid': arg, 'error': f'Job <{arg}> is not found'}
            for arg in ids
            if not find_rows(visible_rows, arg)
        ],
    )


def make_command(change):
    def run(rows, args):
        for arg in args:
            active_rows = [
                row for row in find_rows(rows, arg) if row['state'] != 'ended'
            ]
            if not active_rows:
                exit_with_error(f'Job <{arg}>: Job has already finished', 255)
            for row in active_rows:
                change(rows, row)

    return run


def bhosts(rows, _):
    used = sum(row['cpus'] for row in rows if row['state'] == 'running')
    print_json(
        'bhosts',
        'HOSTS',
        [
            {'host_name': 'n1', 'status': 'ok', 'max': 8, 'njobs': used},
            {'host_name': 'n2', 'status': 'unreach', 'max': 8, 'njobs': 0},
        ],
    )


DOWN = 'LSF is down. Please wait ...'
PROGRAMS = {
    'bsub': bsub,
    'bjobs': bjobs,
    'bhosts': bhosts,
    'bkill': make_command(lambda _, row: cluster.cancel_job(row)),
    'bstop': make_command(lambda _, row: row.update(held=True)),
    'bresume': make_command(lambda _, row: row.update(held=False)),
    'btop': make_command(
        lambda rows, row: rows.insert(0, rows.pop(rows.index(row)))
    ),
    'bbot': make_command(
        lambda rows, row: rows.append(rows.pop(rows.index(row)))
    ),
    'bqueues': lambda *_: print_json(
        'bqueues', 'QUEUES', [{'queue_name': 'main', 'max_runlimit': '1440.0'}]
    ),
    'bparams': lambda _, args: print(
        '\tMAX_JOB_ARRAY_SIZE = 20' if args else 'Default Queues:  main'
    ),
    'lsid': lambda *_: print(
        'IBM Spectrum LSF Standard 10.1.0.14, Apr 20 2023'
    ),
}
