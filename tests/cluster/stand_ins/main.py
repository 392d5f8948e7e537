#!/usr/bin/python3 -BS
"""Stand-ins for the schedulers that cannot be installed; $STAND_IN names one.

"main.py DIRECTORY" puts its commands there, as links to this file.
"""
import importlib
import os
import sys

import cluster

scheduler = importlib.import_module(
    os.environ['STAND_IN'].replace('torque', 'pbs')
)
program = os.path.basename(sys.argv[0])
if program == 'main.py':
    for name in scheduler.PROGRAMS:
        os.symlink(os.path.abspath(__file__), os.path.join(sys.argv[1], name))
elif cluster.has_condition('down'):
    cluster.exit_with_error(scheduler.DOWN.format(program=program))
else:
    with cluster.open_queue() as rows:
        status = scheduler.PROGRAMS[program](rows, sys.argv[1:])
    sys.exit(status)
