"""SUPPZ's commands.

mqinfo follows the Ural centre's manual. No reply of mqrun is public, so that
one is a guess.
"""
import os
import time

import cluster
from cluster import exit_with_error


def format_id(row):
    return row['name'] + '.1'


def mqrun(rows, args):
    pairs, command = cluster.split_options(args, [])
    options = dict(pairs)
    if set(options) - {'-np', '-maxtime'}:
        exit_with_error('mqrun: unknown option')
    ranks = int(options['-np'])
    cluster.add_job(
        rows,
        ['/usr/bin/mpirun', '-np', str(ranks)] * (ranks > 1) + command,
        name=os.path.basename(command[0]),
        cpus=ranks,
        limit=int(options.get('-maxtime', 0)) * 60,
    )
    print(f'Task "{format_id(rows[-1])}" queued successfully')


def mqinfo(rows, _):
    snapshot = os.path.join(cluster.STATE_DIRECTORY, 'snapshot')
    if os.path.exists(snapshot):
        return print(open(snapshot).read())
    now = time.strftime('%d.%m.%y %H:%M')
    print(f'Current time: {time.ctime()}\nQueue state at {time.ctime()}')
    print(f'other.1 : guest 6.3 15(tsk1) 150/15+1 16 >: {now}')
    for state, sign in ('running', '16 >: '), ('waiting', '~16 <:'):
        for row in rows:
            if row['state'] == state:
                print(
                    f"{format_id(row)} : {cluster.USER} 0.2 1* "
                    f"{row['cpus']} 15/15 {sign}{now}"
                )
        print(
            '-- queue --'
            if state == 'running'
            else 'Free: 8 proc. Available: 8, Locked: 0'
        )


def make_cancel_command(state):
    def run(rows, args):
        found = [
            row
            for row in rows
            if format_id(row) == args[0] and row['state'] == state
        ]
        if not found:
            exit_with_error(f'Task {args[0]} is not {state}')
        cluster.cancel_job(found[0])

    return run


DOWN = 'Cannot connect to the queue server'
PROGRAMS = {
    'mqrun': mqrun,
    'mqinfo': mqinfo,
    'mqdel': make_cancel_command('waiting'),
    'mkill': make_cancel_command('running'),
}
