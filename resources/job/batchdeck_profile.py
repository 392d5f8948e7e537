"""Profiles a job's function, for --profile-code.

backend/results/code_profile.h has the format.
"""
import atexit
import cProfile
import os
from typing import Any, Callable


def wrap_in_profiler(function: Callable[..., Any]) -> Callable[..., Any]:
    """Wraps `function` in a profiler, whose data is saved at exit."""
    profiler = cProfile.Profile()
    atexit.register(save_profile, profiler)
    return lambda *arguments: profiler.runcall(function, *arguments)


def save_profile(profiler: cProfile.Profile) -> None:
    process_kind = os.environ["BATCHDECK_PROFILE_CODE"]
    number = (int(os.environ["BATCHDECK_TASK"]) - 1 if process_kind == "rank"
              else int(os.environ.get("BATCHDECK_WORKER", 0)))
    control_directory = os.path.dirname(os.path.abspath(__file__))
    directory = os.path.join(os.path.dirname(control_directory),
                             "task-output", "profile")
    os.makedirs(directory, exist_ok=True)
    profiler.create_stats()
    with open(os.path.join(directory,
                           "{}.{}.prof".format(process_kind, number)), "w",
              encoding="utf-8") as file:
        file.write("L\t{:.6f}\t0\t0\t0\n".format(
            sum(timings[2] for timings in profiler.stats.values())))
        for (path, line, name), timings in profiler.stats.items():
            if path.startswith((control_directory, "<")) or "_lsprof" in name:
                continue
            if line:
                name += " ({}:{})".format(os.path.basename(path), line)
            file.write("F\t{}\t{}\t{:.6f}\t{:.6f}\t0\t0\t0\n".format(
                " ".join(name.split()), timings[1], timings[3], timings[2]))
