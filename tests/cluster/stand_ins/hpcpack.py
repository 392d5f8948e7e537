"""job and node, as HPC Pack documents them.

No capture of their replies is public, so the labels are those of its API.
"""
import os
import re
import signal
import time

import cluster
from cluster import exit_with_error

OPTIONS = '''scheduler jobname jobtemplate jobfile projectname runtime numcores
    numnodes parametric stderr id holduntil priority format state submittime
    user detailed estimatedprocessmemory requestednodes nodegroup
    singlenode type'''.split()


def print_crlf(text):
    print(text.replace('\n', '\r\n'), end='\r\n')


def parse_options(args):
    options = {}
    while args and args[0].startswith('/'):
        name, _, options[name] = args.pop(0)[1:].partition(':')
        if name not in OPTIONS:
            exit_with_error(f'Unknown parameter: /{name}')
    if options.get('scheduler', 'head') != 'head':
        exit_with_error(
            'Could not connect to the scheduler. No such host is known'
        )
    return options


def get_job_state(tasks):
    states = {row['state'] for row in tasks}
    if states == {'new'}:
        return 'Configuring'
    if states != {'ended'}:
        started = any(row['started'] for row in tasks)
        return (
            'Canceling'
            if any(map(cluster.is_stopping, tasks))
            else 'Running'
            if started
            else 'Queued'
        )
    return (
        'Canceled'
        if any(row['stop'] for row in tasks)
        else 'Failed'
        if any(row['exit'] for row in tasks)
        else 'Finished'
    )


def print_job(tasks, detailed):
    def format_date(seconds):
        return (
            time.strftime('%-m/%-d/%Y %-I:%M:%S %p', time.localtime(seconds))
            if seconds
            else ''
        )

    row, state = tasks[0], get_job_state(tasks)
    fields = {
        'Id': row['id'],
        'Owner': 'LAB\\' + cluster.USER,
        'Name': row['name'],
        'State': state,
        'Priority': 'Normal',
    }
    if detailed:
        message = {
            'Failed': 'Task 1 failed. Please check the failed task.',
            'Canceled': 'The job was canceled by the user.',
        }.get(state, '')
        fields.update(
            JobType=row['type'],
            ServiceName='Echo' * (row['type'] == 'Service'),
            SubmitTime=format_date(row['submitted']),
            StartTime=format_date(max(task['started'] for task in tasks)),
            EndTime=format_date(max(task['ended'] for task in tasks)),
            HoldUntil=format_date(row['held'] and time.time() + 86400),
            ExpandedPriority=row['priority'],
            RuntimeSeconds=row['limit'],
            MinCores=row['cpus'],
            AllocatedNodes='N1' * bool(row['started']),
            PendingReason='Not enough available cores' * (state == 'Queued'),
            TaskCount=len(tasks),
            FinishedTaskCount=sum(task['exit'] == 0 for task in tasks),
            FailedTaskCount=sum(bool(task['exit']) for task in tasks),
            RunningTaskCount=sum(task['state'] == 'running' for task in tasks),
            ErrorMessage='The job exceeded its run time limit.'
            if row['stop'] == 'time'
            else message,
        )
    print_crlf(
        ''.join(f'{name:32}: {value}\n' for name, value in fields.items())
    )


def create_job(rows, options):
    if options.get(
        'jobtemplate', 'Default'
    ) != 'Default' or not os.path.exists(options.get('jobfile', '/')):
        exit_with_error(
            'The specified job template or job file does not exist.'
        )
    days, hours, minutes = map(int, options.get('runtime', '0:0:0').split(':'))
    number = cluster.add_job(
        rows,
        [],
        name=options.get('jobname', ''),
        state='new',
        priority=2000,
        cwd=os.environ['HOME'],
        type=options.get('type', 'Batch'),
        limit=((days * 24 + hours) * 60 + minutes) * 60,
        at_once=int(options.get('numcores', '0').split('-')[-1]),
        signals=[signal.SIGKILL],
        environment=dict(os.environ),
        variables={'CCP_JOBID': '{id}'},
    )
    print_crlf(f'Created job, ID: {number}')


def add_task(rows, row, options, command):
    sweep = re.fullmatch(r'(\d+)-(\d+):1', options.get('parametric', ''))
    row.update(
        command=command,
        log=options.get('stderr'),
        cpus=int(options.get('numcores', '1').split('-')[0]),
    )
    if sweep:
        rows.remove(row)
        rows += [
            {**row, 'index': index, 'sweep': True}
            for index in range(int(sweep[1]), int(sweep[2]) + 1)
        ]
    print_crlf(f"Task {row['id']}.1 added.")


def job(rows, args):
    verb = args.pop(0)
    number = (
        args.pop(0) if verb in ('add', 'view', 'modify', 'cancel') else None
    )
    options = parse_options(args)
    tasks = [
        row for row in rows if str(row['id']) == options.get('id', number)
    ]
    if verb == 'new':
        return create_job(rows, options)
    if verb == 'list':
        jobs = [
            [row for row in rows if row['id'] == number]
            for number in sorted({row['id'] for row in rows})
        ]
        jobs = [
            tasks
            for tasks in jobs
            if get_job_state(tasks) in options['state'].split(',')
        ]
        for tasks in jobs:
            print_job(tasks, False)
        return print_crlf(f'{len(jobs)} active jobs')
    if not tasks:
        exit_with_error(
            'The specified Job ID is not valid.'
        )
    if verb == 'submit' and cluster.has_condition('no-password'):
        exit_with_error(
            f"Enter the password for 'LAB\\{cluster.USER}':"
        )
    if verb == 'add':
        return add_task(rows, tasks[0], options, args)
    if verb == 'view':
        return print_job(tasks, 'detailed' in options)
    for row in tasks:
        if verb == 'cancel':
            cluster.cancel_job(row)
        row.update(
            {'state': 'waiting'} if verb == 'submit' else {},
            priority=int(options.get('priority', row['priority'])),
            held=bool(options.get('holduntil', row['held'])),
        )
    rows.sort(key=lambda row: (-row['priority'], row['id']))
    if verb == 'submit':
        print_crlf(f"Job has been submitted. ID: {options['id']}.")


def node(rows, args):
    verb = args.pop(0)
    parse_options(args)
    used = sum(row['cpus'] for row in rows if row['state'] == 'running')
    if verb == 'list':
        return print_crlf(
            'Node Name : N1\nState     : Online\n\n'
            'Node Name : N2\nState     : Unreachable\n'
        )
    print_crlf(
        'Node Processor       State            Job ID\n'
        '-------------------- ---------------- ------'
    )
    for core in range(8):
        print_crlf(
            f"N1 - {core:<15} {'TaskRunning' if core < used else 'Idle'}\n"
            f"N2 - {core:<15} Offline"
        )


DOWN = 'No connection could be made because the target machine refused it'
PROGRAMS = {'job': job, 'node': node}
