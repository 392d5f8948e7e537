"""Calls the function that the BATCHDECK_ variables name.

Its result goes to task-output/TASK.pickle and TASK.json, and a line about
its error to TASK.error.
"""
import importlib.machinery
import importlib.util
import json
import os
import pickle
import re
import sys
import types
from typing import Any, Callable, List, Optional, Sequence, Tuple

from batchdeck_binding import bind_parameters
from batchdeck_streams import reseed_generators
from batchdeck_values import to_json

NUMBER = re.compile(r"[+-]?(0|[1-9]\d*|(?=\.\d))(\.\d*)?([eE][+-]?\d+)?$")
PROCESS_ID = os.getpid()


def load_module(path: str) -> Any:
    stem = os.path.splitext(os.path.basename(path))[0]
    loader = importlib.machinery.SourceFileLoader(stem, path)
    spec = importlib.util.spec_from_loader(stem, loader)
    assert spec is not None
    module = importlib.util.module_from_spec(spec)
    sys.dont_write_bytecode = True
    sys.path.insert(0, os.path.dirname(path))
    sys.modules[stem] = module
    loader.exec_module(module)
    return module


def get_job_file() -> str:
    return os.path.join(os.environ["BATCHDECK_FOLDER"],
                        os.environ["BATCHDECK_FILE"])


def get_job_arguments() -> List[Any]:
    arguments: List[Any] = json.loads(os.environ["BATCHDECK_ARGS"] or "[]")
    return arguments


def load_job_function() -> Callable[..., Any]:
    name = os.environ["BATCHDECK_FUNCTION"]
    target = load_module(get_job_file())
    stem = target.__name__
    defined_names = [key for key, value in vars(target).items()
                     if isinstance(value, types.FunctionType)
                     and value.__module__ == stem]
    candidates = [key for key in ("main", stem)
                  if hasattr(target, key)] or defined_names
    if not name and "main" not in candidates and len(candidates) != 1:
        raise LookupError("name the function, as in {}:NAME".format(
            os.path.basename(get_job_file())))
    for part in (name or candidates[0]).split("."):
        target = getattr(target, part)
    function: Callable[..., Any] = target
    return function


def bind_job_function() -> Callable[[Sequence[Any]], Any]:
    """Returns a function that calls the job function on a task's inputs."""
    names = os.environ["BATCHDECK_PARAMETERS"]
    return bind_parameters(load_job_function(),
                           names.split(",") if names else [],
                           get_job_arguments())


def exit_if_forked(error: Optional[BaseException] = None) -> None:
    """Ends a child that the user's code forked, before it reports a result."""
    if os.getpid() == PROCESS_ID:
        return
    status = error.code if isinstance(error, SystemExit) else error
    if isinstance(status, BaseException):
        sys.stderr.write(format_error(status)[1])
    elif not isinstance(status or 0, int):
        print(status, file=sys.stderr)
    sys.stdout.flush()
    os._exit(status if isinstance(status, int) else int(status is not None))


def parse_field(text: str) -> Any:
    if not NUMBER.match(text):
        return text
    return int(text) if text.lstrip("+-").isdigit() else float(text)


def get_task_inputs() -> List[Any]:
    kind = os.environ["BATCHDECK_INPUT_TYPE"]
    if kind == "numbers":
        fields = os.environ["BATCHDECK_INPUTS"].split("\x1f")
        return [parse_field(field) for field in fields]
    return [os.environ["BATCHDECK_INPUT"]] if kind == "text" else []


def format_error(error: BaseException) -> Tuple[str, str]:
    """Returns a summary with the user code's location, and the traceback."""
    # Imported lazily, since they would delay every worker's start.
    import sysconfig
    import traceback
    control_directory = os.path.dirname(os.path.abspath(__file__))
    frames = [frame for frame in traceback.extract_tb(error.__traceback__)
              if not frame.filename.startswith((control_directory, "<"))]
    trace = "".join(["Traceback (most recent call last):\n"] * bool(frames)
                    + traceback.format_list(frames)
                    + traceback.format_exception_only(type(error), error))
    summary = " ".join(
        "{}: {}".format(type(error).__name__, error).split())[:300]
    user_frames = [
        frame for frame in frames if "-packages/" not in frame.filename
        and not frame.filename.startswith(sysconfig.get_path("stdlib"))]
    if user_frames:
        summary += " ({}, line {})".format(
            os.path.basename(user_frames[-1].filename), user_frames[-1].lineno)
    return summary, trace


def wrap_if_profiling(function: Callable[..., Any]) -> Callable[..., Any]:
    if "BATCHDECK_PROFILE_CODE" not in os.environ:
        return function
    from batchdeck_profile import wrap_in_profiler
    return wrap_in_profiler(function)


def call_and_save(call: Callable[[], Any]) -> int:
    output_prefix = os.path.join(os.environ["BATCHDECK_FOLDER"], "task-output",
                                 os.environ["BATCHDECK_TASK"])
    try:
        value = wrap_if_profiling(call)()
        exit_if_forked()
        with open(output_prefix + ".pickle", "wb") as pickle_file:
            pickle.dump(value, pickle_file, protocol=4)
        with open(output_prefix + ".json", "w") as file:
            file.write(to_json(value))
    except (Exception, SystemExit) as error:
        exit_if_forked(error)
        summary, trace = format_error(error)
        # An error raised on a pool worker includes that worker's traceback.
        sys.stderr.write(getattr(error.__cause__, "worker_trace", "") + trace)
        with open(output_prefix + ".error", "wb") as error_file:
            error_file.write(summary.encode(errors="replace") + b"\n")
        return 1
    return 0


def call_job_function() -> Any:
    function = bind_job_function()
    if os.environ["BATCHDECK_INPUT_TYPE"] != "none":
        reseed_generators(int(os.environ["BATCHDECK_TASK"]))
    return function(get_task_inputs())


if __name__ == "__main__":
    sys.exit(call_and_save(call_job_function))
