"""A pool's worker: calls the job's function, or runs its driver's calls."""
import io
import json
import mmap
import os
import pickle
import re
import struct
import time
from typing import Any, Callable, List, Optional, Sequence, Tuple

import batchdeck_call as job
from batchdeck_frames import Channel, Frame
from batchdeck_streams import reseed_generators
from batchdeck_values import to_json

IMMUTABLE_TYPES = (int, float, str, bool, type(None))
ESCAPE = re.compile(r"\\(0037|.)")
Function = Callable[[Any], Any]


class Snapshot:
    """A snapshot of a return value, which a later call may mutate."""

    def __init__(self, value: Any) -> None:
        self.pickled = pickle.dumps(value, 4)
        self.json = to_json(value)

    def __reduce__(self) -> Tuple[Any, ...]:
        return pickle.loads, (self.pickled,)


def parse_fields(line: str) -> List[str]:
    fields = line.split("\x1f")[:-1]
    if "\\" not in line:
        return fields
    codes = {"n": "\n", "0037": "\x1f"}
    return [ESCAPE.sub(lambda match: codes.get(match[1], match[1]), field)
            for field in fields]


class TaskHandler:
    """Applies the job's function to the job's inputs."""

    def __init__(self, header: bytes) -> None:
        self.type, *self.range = parse_fields(header.decode())
        self.function: Function
        if self.type == "grid":
            self.function = job.bind_job_function()
            return
        function, extra_args = job.load_job_function(), job.get_job_arguments()
        self.function = function
        if extra_args:
            self.function = lambda value: function(value, *extra_args)

    def parse_inputs(self, request: Frame) -> Sequence[Any]:
        if self.type == "range":
            start, step = int(self.range[0]), int(self.range[1])
            start += (request.a - 1) * step
            return range(start, start + request.b * step, step)
        text = request.parts[0].decode()
        if self.type == "lines" and "\\" not in text:
            return text.split("\x1f\n")[:-1]
        rows = map(parse_fields, text.split("\n")[:-1])
        if self.type == "grid":
            return [[job.parse_field(text) for text in row] for row in rows]
        return [row[0] for row in rows]

    def snapshot_value(self, value: Any) -> Any:
        return Snapshot(value)

    def encode(self, values: List[Any],
               kinds: List[type]) -> Tuple[bytes, bytes]:
        try:
            if kinds == [int]:
                return b"numbers", struct.pack("%dq" % len(values), *values)
            text = json.dumps(values, allow_nan=False,
                              separators=(",\n", ":"))[1:-1]
        except (struct.error, TypeError, ValueError):
            text = ",\n".join(value.json if type(value) is Snapshot
                              else to_json(value) for value in values)
        return b"json", (text + ",\n").encode() if values else b""

    def encode_error(self, error: BaseException, trace: str) -> bytes:
        return trace.encode(errors="replace")


class CallHandler:
    """Runs the driver's pickled calls, and pickles their results."""

    def __init__(self) -> None:
        job.load_module(job.get_job_file())

    def function(self, call: bytes) -> bytes:
        function, arguments, keywords = pickle.loads(call)
        return pickle.dumps(function(*arguments, **keywords), 4)

    def parse_inputs(self, request: Frame) -> Sequence[Any]:
        stream = io.BytesIO(request.parts[0])
        return [stream.read(int.from_bytes(stream.read(4), "little"))
                for _ in range(request.b)]

    def snapshot_value(self, value: Any) -> Any:
        return value

    def encode(self, values: List[Any],
               kinds: List[type]) -> Tuple[bytes, bytes]:
        return b"json", b""

    def encode_error(self, error: BaseException, trace: str) -> bytes:
        try:
            pickled = pickle.dumps(error, 4)
        except Exception:
            pickled = b""
        return pickle.dumps((pickled, trace), 4)


def run_slice(handler: Any, request: Frame, progress: Any,
              channel: Channel) -> None:
    function, inputs = handler.function, handler.parse_inputs(request)
    values: List[Any] = []
    kinds: List[type] = []
    immutable_type: Optional[type] = None
    failure = b""
    # Recording the position costs as much as a tiny task.
    progress[1] = stride = min(1 + request.b // 250, 64)
    start_time = time.perf_counter()
    try:
        for start in range(0, request.b, stride):
            job.exit_if_forked()
            progress[0] = start
            if progress[2]:
                break
            for task_input in inputs[start:start + stride]:
                value = function(task_input)
                if type(value) is not immutable_type:
                    kinds.append(type(value))
                    if type(value) in IMMUTABLE_TYPES:
                        immutable_type = type(value)
                    else:
                        value = handler.snapshot_value(value)
                values.append(value)
    except (Exception, SystemExit) as error:
        job.exit_if_forked(error)
        summary, trace = job.format_error(error)
        failure = (summary.encode(errors="replace") + b"\n"
                   + handler.encode_error(error, trace))
    job.exit_if_forked()
    microseconds = int((time.perf_counter() - start_time) * 1e6) + 1
    kind, text = handler.encode(values, kinds)
    channel.send(kind, request.a, len(values), text, pickle.dumps(values, 4),
                 b"%d\n" % microseconds + failure)


def main() -> None:
    channel = Channel()
    progress = memoryview(mmap.mmap(5, 12)).cast("i")
    os.close(5)
    start = channel.receive()
    if start is None:
        return
    try:
        handler = CallHandler() if start.a else TaskHandler(start.parts[0])
    except (Exception, SystemExit) as error:
        job.exit_if_forked(error)
        channel.send(b"broken", third="\n".join(
            job.format_error(error)).encode(errors="replace"))
        return
    job.exit_if_forked()
    reseed_generators()
    channel.send(b"ready")
    run_request = job.wrap_if_profiling(run_slice)
    for request in iter(channel.receive, None):
        run_request(handler, request, progress, channel)


if __name__ == "__main__":
    main()
