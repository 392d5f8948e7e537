"""Calls the job's function with the pool, as an Executor."""
import array
import collections
import inspect
import io
import os
import pickle
import sys
import threading
import time
from concurrent import futures
from concurrent.futures import Executor, Future, TimeoutError
from typing import Any, Deque, Dict, Iterator, List, Optional, Tuple

import batchdeck_call as job
from batchdeck_frames import Channel, Frame

# Roughly how far ahead calls are sent. Unsent calls can be cancelled.
LOOKAHEAD_SECONDS = 0.25
# Python 3.6 has only its base class.
BrokenExecutor = getattr(futures, "BrokenExecutor", RuntimeError)


class WorkerError(Exception):
    """The cause of an exception that was raised on a worker."""

    def __init__(self, trace: str) -> None:
        super().__init__("\n" + trace)
        self.worker_trace = "On a worker:\n" + trace + "In the driver:\n"


def parse_records(data: bytes) -> Iterator[List[bytes]]:
    """Yields each record's parts. Its header is "FIRST COUNT SIZE..."."""
    stream = io.BytesIO(data)
    for line in iter(stream.readline, b""):
        yield [stream.read(int(size)) for size in line.split()[2:]]


def decode_exception(outcome: Frame) -> BaseException:
    _, code, _, cause, line = outcome.parts[0].decode().split(" ", 4)
    if cause == "timeout":
        return TimeoutError("The call was stopped at its timeout")
    if cause == "crash":
        return RuntimeError(
            "The call's interpreter exited with code " + code)
    pickled, trace = pickle.loads(next(parse_records(outcome.parts[2]))[0])
    try:
        error: BaseException = pickle.loads(pickled)
    except Exception:
        error = RuntimeError(line)
    error.__cause__ = WorkerError(trace)
    return error


class Pool(Executor):
    def __init__(self) -> None:
        self._max_workers = int(os.environ["BATCHDECK_WORKERS"])
        self._channel = Channel()
        self._condition = threading.Condition()
        self._pending: Deque[Tuple["Future[Any]", bytes]] = collections.deque()
        self._sent: Dict[int, "Future[Any]"] = {}
        self._sent_count = 0
        self._recent: Deque[Tuple[float, int]] = collections.deque()
        self._is_shut_down = False
        self._broken_reason: Optional[str] = None
        for thread_function in (self._send_calls, self._receive_outcomes):
            threading.Thread(target=thread_function, daemon=True).start()

    def submit(__self, __function: Any, *arguments: Any,
               **keywords: Any) -> "Future[Any]":
        future: "Future[Any]" = Future()
        try:
            call = pickle.dumps((__function, arguments, keywords), 4)
        except Exception as error:
            future.set_exception(error)
            return future
        with __self._condition:
            if __self._broken_reason is not None:
                raise BrokenExecutor(__self._broken_reason)
            if __self._is_shut_down:
                raise RuntimeError("The pool has been shut down")
            __self._pending.append(
                (future, len(call).to_bytes(4, "little") + call))
            if len(__self._pending) == 1:
                __self._condition.notify_all()
        return future

    def shutdown(self, wait: bool = True, *,
                 cancel_futures: bool = False) -> None:
        with self._condition:
            self._is_shut_down = True
            for future, _ in list(self._pending) if cancel_futures else []:
                future.cancel()
            self._condition.wait_for(
                lambda: not (wait and (self._pending or self._sent)))

    def _get_capacity(self) -> int:
        while (self._recent
               and self._recent[0][0] < time.monotonic() - LOOKAHEAD_SECONDS):
            self._recent.popleft()
        return (2 * self._max_workers - len(self._sent)
                + 2 * sum(count for _, count in self._recent))

    def _send_calls(self) -> None:
        while True:
            calls = []
            with self._condition:
                self._condition.wait_for(
                    lambda: self._pending and self._get_capacity() > 0)
                for _ in range(min(self._get_capacity(), len(self._pending))):
                    future, call = self._pending.popleft()
                    if future.set_running_or_notify_cancel():
                        self._sent_count += 1
                        self._sent[self._sent_count] = future
                        calls.append(call)
                self._condition.notify_all()
            self._channel.send(b"calls", 0, 0, b"".join(calls),
                               array.array("I", map(len, calls)).tobytes())

    def _receive_outcomes(self) -> None:
        outcome = self._channel.receive()
        values: Deque[bytes] = collections.deque()
        while outcome is not None and outcome.kind != "end":
            for errors, output, _ in parse_records(outcome.parts[1]):
                os.write(2, errors)
                os.write(1, output)
            if outcome.kind == "finished":
                for pickled, in parse_records(outcome.parts[2]):
                    values.extend(pickle.loads(pickled))
            self._resolve_futures(outcome, values)
            outcome = self._channel.receive()
        message = outcome.parts[0] if outcome else b""
        os.write(2, message)
        self._mark_broken(message.decode(errors="replace").split("\n")[0]
                          or "The pool has ended")

    def _resolve_futures(self, outcome: Frame, values: Deque[bytes]) -> None:
        numbers = range(outcome.a, outcome.a + outcome.b)
        for future in map(self._sent.__getitem__, numbers):
            try:
                if outcome.kind == "failed":
                    future.set_exception(decode_exception(outcome))
                else:
                    future.set_result(pickle.loads(values.popleft()))
            except Exception as error:
                future.set_exception(error)
        with self._condition:
            for number in numbers:
                del self._sent[number]
            self._recent.append((time.monotonic(), outcome.b))
            self._condition.notify_all()

    def _mark_broken(self, reason: str) -> None:
        with self._condition:
            self._broken_reason = reason
            unfinished = list(self._sent.values()) + [
                future for future, _ in self._pending
                if future.set_running_or_notify_cancel()]
            self._sent.clear()
            self._pending.clear()
            self._condition.notify_all()
        for future in unfinished:
            future.set_exception(BrokenExecutor(reason))


def run_driver() -> Any:
    pool = Pool()
    function = job.load_job_function()
    arguments = [pool] + job.get_job_arguments()
    try:
        inspect.signature(function).bind(*arguments)
    except TypeError as error:
        raise TypeError("with no tasks, the function drives the pool and gets "
                        "it as its first argument: {}".format(error)) from None
    value = function(*arguments)
    pool.shutdown()
    return value


if __name__ == "__main__":
    sys.exit(job.call_and_save(run_driver))
