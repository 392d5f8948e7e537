"""qsub and its relatives, as PBS Pro and Torque document them."""
import os
import re
import shlex
import sys
import time
from xml.sax.saxutils import escape

import cluster
from cluster import exit_with_error

TORQUE = os.environ['STAND_IN'] == 'torque'


def format_id(row, as_array=False):
    if row['index'] is None:
        return f"{row['id']}.server"
    return f"{row['id']}[{'' if as_array else row['index']}].server"


def find_rows(rows, arg, program, include_ended=False):
    found = [
        row for row in rows if arg in (format_id(row), format_id(row, True))
    ]
    has_ended = all(row['state'] == 'ended' for row in found)
    if not found or (has_ended and cluster.has_condition('no-history')):
        print(f'{program}: Unknown Job Id {arg}', file=sys.stderr)
        return None
    if has_ended and not include_ended:
        print(
            f'{program}: {arg} Job has finished, '
            'use -x or -H to obtain historical job information',
            file=sys.stderr,
        )
        return None
    return found


def parse_dependencies(text):
    return [
        (int(match[2]), match[1] == 'ok')
        for match in re.finditer(r'after(ok|any)\w*:(\d+)', text)
    ]


def qalter(rows, args):
    """Only -W depend=LIST, which drops the jobs that have ended."""
    active = {row['id'] for row in rows if row['state'] != 'ended'}
    for row in find_rows(rows, args[2], 'qalter'):
        row['after'] = [
            pair for pair in parse_dependencies(args[1]) if pair[0] in active
        ]


def qsub(rows, args):
    cli_options, (script,) = cluster.split_options(args, ['-h', '-V'])
    directive_args = []
    script_text = open(script).read()
    for line in script_text.splitlines():
        if line.strip() and not line.startswith('#'):
            break
        directive_args += (
            shlex.split(line)[1:] if line.startswith('#PBS') else []
        )
    pairs = (
        cluster.split_options(directive_args, ['-h', '-V'])[0] + cli_options
    )
    options = dict(pairs)
    unknown = set(options) - {
        *'-N -q -A -M -m -l -j -o -e -r -W -h -v -V -S'.split(),
        '-t' if TORQUE else '-J',
    }
    if unknown or not re.fullmatch(
        r'[\w+.-]{1,236}', options.get('-N', 'x'), re.ASCII
    ):
        exit_with_error(
            f'qsub: illegal {unknown.pop() if unknown else "-N"} value', 2
        )
    if options.get('-q', 'main') != 'main':
        exit_with_error('qsub: Unknown queue', 170)
    resources = dict(
        part.split('=', 1)
        for name, value in pairs
        if name == '-l'
        for part in value.split(',')
    )
    if (
        ('select' in resources)
        if TORQUE
        else 'select' in resources
        and {'mem', 'ncpus', 'nodes'} & set(resources)
    ):
        exit_with_error(
            'qsub: "-lresource=" cannot be used with "select" or "place"', 176
        )
    node_spec = re.match(
        r'(\d+):(?:ncpus|ppn)=(\d+)',
        resources.get('select', resources.get('nodes', '1:ppn=1')),
    )
    hours, minutes, seconds = map(
        int, resources.get('walltime', '0:0:0').split(':')
    )
    spec = options.get('-J', options.get('-t', ''))
    array = re.fullmatch(
        r'([\d,-]+)(?:%(\d+))?' if TORQUE else r'(\d+-[\d:]+)(?:%(\d+))?', spec
    )
    if spec and not array:
        exit_with_error('qsub: illegal -J value', 2)
    indices = cluster.parse_indices(array[1]) if array else [None]
    if len(indices) > 20:
        exit_with_error(
            'qsub: Array job exceeds server or queue size limit', 199
        )
    active_count = sum(row['state'] != 'ended' for row in rows)
    if cluster.has_condition('max-queued') and active_count + len(indices) > 5:
        exit_with_error("qsub: would exceed complex's per-user limit", 38)
    job_name = options.get('-N', os.path.basename(script))

    def get_log_path(letter):
        path = options.get('-' + letter, './')
        if path.endswith('/'):
            path += f'{job_name}.{letter}{{id}}' + '.{index}' * bool(array)
        return os.path.abspath(path.replace('^array_index^', '{index}'))

    environment = {
        name: os.environ[name]
        for name in ['HOME', *options.get('-v', 'HOME').split(',')]
    }
    number = cluster.add_job(
        rows,
        # The user's login shell starts the script.
        ['bash', '-lc', 'exec "$0"', cluster.spool_script(script_text)],
        indices,
        name=job_name,
        arguments=' '.join(args),
        held='-h' in options,
        cwd=os.environ['HOME'],
        at_once=int(array[2] or 0) if array else 0,
        limit=hours * 3600 + minutes * 60 + seconds,
        cpus=int(
            resources.get('procs', int(node_spec[1]) * int(node_spec[2]))
        ),
        log=get_log_path('o'),
        error_log=None if options.get('-j') == 'oe' else get_log_path('e'),
        delivery='wb',
        host_variables=['PBS_NODEFILE'],
        after=parse_dependencies(options.get('-W', '')),
        # OpenPBS does not release a job whose predecessor never started.
        needs_start=not TORQUE,
        environment={
            **environment,
            'PATH': '/usr/bin:/bin',
            'PBS_O_WORKDIR': os.getcwd(),
        },
        variables={
            'PBS_JOBID': '{id}[{index}].server' if array else '{id}.server',
            'PBS_ARRAYID' if TORQUE else 'PBS_ARRAY_INDEX': '{index}',
        },
    )
    print(f"{number}{'[]' if array else ''}.server")


def get_attributes(rows, row):
    def format_date(seconds):
        return int(seconds) if TORQUE else time.ctime(seconds)

    depends = row['state'] == 'waiting' and cluster.is_blocked(rows, row)
    letter = {
        'waiting': 'H' if row['held'] or depends else 'Q',
        'running': 'E' if cluster.is_stopping(row) else 'R',
        'ended': 'C' if TORQUE else 'F' if row['index'] is None else 'X',
    }[row['state']]
    fields = {
        'Job_Name': row['name']
        + (f"-{row['index']}" if TORQUE and row['index'] else ''),
        'Job_Owner': cluster.USER + '@login',
        'job_state': letter,
        'queue': 'main',
        'ctime': format_date(row['submitted']),
        'Hold_Types': ('u' * row['held'] + 's' * depends) or 'n',
        'Join_Path': 'n' if row['error_log'] else 'oe',
        'Output_Path': 'login:' + cluster.format_log_path(row, 'log'),
        'Error_Path': 'login:' + cluster.format_log_path(row, 'error_log'),
        'submit_args' if TORQUE else 'Submit_arguments': row['arguments'],
        'Resource_List.ncpus': row['cpus'],
        'Resource_List.walltime': cluster.format_duration(row['limit']),
        'Variable_List': 'BASH_FUNC_x%%=() { a <b & "c"\n},'
        f"PBS_O_WORKDIR={row['folder']},N=005",
    }
    fields.update({'init_work_dir': row['folder']} if TORQUE else {})
    if depends:
        fields['depend'] = ','.join(
            f"after{'ok' if needs_success else 'any'}:"
            + format_id(next(job for job in rows if job['id'] == number), True)
            + '@server'
            for number, needs_success in row['after']
        )
    if letter == 'Q' and not TORQUE:
        fields[
            'comment'
        ] = 'Not Running: Insufficient amount of resource: ncpus'
    if row['started']:
        fields.update(
            {
                'start_time' if TORQUE else 'stime': format_date(
                    row['started']
                ),
                'exec_host': 'n1/0',
                'resources_used.walltime': cluster.format_duration(
                    cluster.get_run_time(row)
                ),
                'resources_used.mem': '5660kb',
            }
        )
    if row['ended']:
        fields['comp_time' if TORQUE else 'obittime'] = format_date(
            row['ended']
        )
        fields.update(
            {'substate': 91} if row['stop'] == 'cancel' and not TORQUE else {}
        )
    if row['exit'] is not None:
        code = row['exit'] if row['exit'] >= 0 else 256 - row['exit']
        fields['exit_status' if TORQUE else 'Exit_status'] = (
            (-11 if TORQUE else -29) if row['stop'] == 'time' else code
        )
    return fields


def print_jobs(rows, listed):
    if TORQUE:

        def format_element(name, value):
            outer, _, inner = name.partition('.')
            text = value if name == 'Variable_List' else escape(str(value))
            text = format_element(inner, value) if inner else text
            return f'<{outer}>{text}</{outer}>'

        print(
            '<Data>'
            + ''.join(
                f'<Job><Job_Id>{format_id(row)}</Job_Id>'
                + ''.join(
                    format_element(*pair)
                    for pair in get_attributes(rows, row).items()
                )
                + '</Job>'
                for row in listed
            )
            + '</Data>'
        )
        return
    for index, row in enumerate(listed):
        if row['index'] is not None and (
            index == 0 or listed[index - 1]['id'] != row['id']
        ):
            print(
                f"Job Id: {format_id(row, True)}\n"
                f"    Job_Name = {row['name']}\n"
                "    job_state = B\n"
            )
        print('Job Id: ' + format_id(row))
        for name, value in get_attributes(rows, row).items():
            line = f'    {name} = {value}'
            print(
                '\n\t'.join(
                    [line[:78]] + re.findall('.{1,70}', line[78:], re.DOTALL)
                )
            )
        print()


def get_visible_rows(rows, history):
    active_ids = {row['id'] for row in rows if row['state'] != 'ended'}
    return [
        row
        for row in rows
        if row['id'] in active_ids
        or (history and not cluster.has_condition('no-history'))
    ]


def needs_history(args):
    if '-x' in args and not TORQUE and cluster.has_condition('no-history'):
        exit_with_error(
            'qstat: PBS is not configured to maintain job history', 0
        )
    return TORQUE or '-x' in args


def qstat(rows, args):
    if args == ['--version']:
        print(
            'Version: 6.1.3' if TORQUE else 'pbs_version = 23.06.06',
            file=sys.stderr if TORQUE else sys.stdout,
        )
    elif args == ['-Bf']:
        print(
            'Server: server\n    default_queue = main\n    pbs_version = '
            + ('6.1.3' if TORQUE else '23.06.06')
        )
        if cluster.has_condition('max-queued'):
            print('    max_queued = [u:PBS_GENERIC=5]')
        print(f"    max_{'job_' * TORQUE}array_size = 20\n")
    elif args[:1] == ['-Qf']:
        print(
            'Queue: main\n    queue_type = Execution\n'
            '    resources_max.walltime = 24:00:00\n'
        )
    else:
        history = needs_history(args)
        groups = [
            find_rows(rows, arg, 'qstat', history)
            for arg in args
            if arg[0] != '-'
        ] or [get_visible_rows(rows, history)]
        for group in filter(None, groups):
            print_jobs(rows, group)
        return 153 if None in groups else 0


def qselect(rows, args):
    print(
        *dict.fromkeys(
            format_id(row, not TORQUE and '-T' not in args)
            for row in get_visible_rows(rows, needs_history(args))
            if '-s' not in args or row['state'] != 'ended'
        ),
        sep='\n',
    )


def pbsnodes(rows, args):
    used = sum(row['cpus'] for row in rows if row['state'] == 'running')
    if args == ['-x'] and TORQUE:
        jobs = f'<jobs>0-{used - 1}/1.server</jobs>' * bool(used)
        print(
            f'<Data><Node><name>n1</name><state>free</state>'
            f'<np>8</np>{jobs}</Node>'
            '<Node><name>n2</name><state>down</state><np>8</np></Node></Data>'
        )
    else:
        for name, state in ('n1', 'free'), ('n2', 'state-unknown,down'):
            print(
                f'{name}\n     state = {state}\n'
                '     resources_available.ncpus = 8\n'
                f"     resources_assigned.ncpus = {used * (name == 'n1')}\n"
            )


def make_command(program, change):
    def run(rows, args):
        groups = [find_rows(rows, arg, program) for arg in args]
        for row in sum(filter(None, groups), []):
            change(row)
        return 153 if None in groups else 0

    return run


def qorder(rows, args):
    first, second = (
        rows.index(find_rows(rows, arg, 'qorder')[0]) for arg in args
    )
    rows[first], rows[second] = rows[second], rows[first]


DOWN = 'Connection refused\n{program}: cannot connect to server (errno=15010)'
PROGRAMS = {
    'qsub': qsub,
    'qstat': qstat,
    'qalter': qalter,
    'qselect': qselect,
    'pbsnodes': pbsnodes,
    'qorder': qorder,
    'qdel': make_command('qdel', cluster.cancel_job),
    'qhold': make_command('qhold', lambda row: row.update(held=True)),
    'qrls': make_command('qrls', lambda row: row.update(held=False)),
}
