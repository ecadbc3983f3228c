"""Run a function in a process that can be killed. No other module starts, limits or kills one.

Each calling thread keeps one warm worker. The worker is a fresh interpreter that never imports the caller's main
module, so this works in a notebook, in a script with no main guard, and inside another worker.
"""

from __future__ import annotations

import atexit
import contextlib
import os
import pickle
import queue
import signal
import subprocess
import sys
import threading
import traceback
import weakref
from collections.abc import Callable
from typing import IO, Any, Literal, TypeVar

import cloudpickle

from verify.errors import InputError

T = TypeVar("T")

MEMORY_VARIABLE = "OMNIVERIFY_MEMORY_MB"
DEFAULT_MEMORY_MB = 4096
LOADING_SECONDS = 120.0
"""The allowance for starting a worker and importing what a call needs, which the call's own limit leaves out."""

_START = "import sys; sys.path[:] = sys.argv[1:]; from verify.timebox import _serve; _serve()"
# One thread and one hash seed: results must not depend on the machine, or on how many workers share it.
_ENVIRONMENT = {"OMP_NUM_THREADS": "1", "OPENBLAS_NUM_THREADS": "1", "MKL_NUM_THREADS": "1", "PYTHONHASHSEED": "0"}
_HYPOTHESIS_CACHE = os.path.expanduser("~/.cache/omniverify/hypothesis")


class Stopped(Exception):
    """The function gave no answer: it ran out of time or of memory, or its process died."""

    def __init__(self, message: str, cause: Literal["time", "memory", "death"] = "death") -> None:
        super().__init__(message)
        self.cause = cause


class WorkerTraceback(Exception):
    """The `__cause__` of an exception that came from a worker: the traceback it had there."""


def run(function: Callable[..., T], *args: Any, seconds: float | None) -> T:
    """Return `function(*args)`, computed in this thread's worker. Its exceptions pass through."""
    megabytes = _memory_limit()
    request = cloudpickle.dumps((sys.path, os.getcwd(), megabytes, cloudpickle.dumps((function, args))))
    worker = _warm_worker()
    try:
        worker.send(request)
        kind, value = worker.receive(LOADING_SECONDS)
        if kind == "started":
            kind, value = worker.receive(seconds)
        if kind == "memory":
            raise Stopped(f"out of memory (the limit is {megabytes} MB; {MEMORY_VARIABLE} sets it)", "memory")
    except BaseException:
        worker.kill()
        raise
    if kind == "raised":
        error, trace = value
        raise error from WorkerTraceback(trace)
    result: T = value
    return result


@atexit.register
def stop_all() -> None:
    """Kill the workers of every thread. A call that waits on one raises `Stopped`."""
    for worker in list(_workers):
        worker.kill()


class _Worker:
    def __init__(self) -> None:
        self.owner = os.getpid()
        self.process = subprocess.Popen(
            [sys.executable, "-P", "-c", _START, *map(str, sys.path)],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            # Hypothesis keeps a cache in the user's working folder unless it is told of another.
            env={"HYPOTHESIS_STORAGE_DIRECTORY": _HYPOTHESIS_CACHE} | os.environ | _ENVIRONMENT,
            start_new_session=True,  # Ctrl-C goes to the caller alone, which then kills the whole group.
        )
        assert self.process.stdin is not None and self.process.stdout is not None
        self.requests = self.process.stdin
        self.replies: queue.SimpleQueue[bytes | None] = queue.SimpleQueue()
        _listen(self.process.stdout, self.replies.put)
        self.kill = weakref.finalize(self, _kill, self.process, self.owner)

    def send(self, request: bytes) -> None:
        with contextlib.suppress(OSError, ValueError):  # `receive` reports the death.
            _write(self.requests, request)

    def receive(self, seconds: float | None) -> tuple[str, Any]:
        try:
            reply = self.replies.get(timeout=None if seconds is None else min(max(seconds, 0), threading.TIMEOUT_MAX))
        except queue.Empty:
            raise Stopped(f"out of time after {seconds:g} s", "time") from None
        if reply is None:
            code = self.process.wait()
            raise Stopped(f"the worker died ({signal.strsignal(-code) if code < 0 else f'exit status {code}'})")
        message: tuple[str, Any] = pickle.loads(reply)
        return message


_local = threading.local()
_workers: weakref.WeakSet[_Worker] = weakref.WeakSet()


def _warm_worker() -> _Worker:
    worker: _Worker | None = getattr(_local, "worker", None)
    if worker is None or worker.owner != os.getpid() or worker.process.poll() is not None:
        worker = _local.worker = _Worker()
        _workers.add(worker)
    return worker


def _kill(process: subprocess.Popen[bytes], owner: int) -> None:
    if owner != os.getpid():  # A forked copy must leave its parent's worker alone.
        return
    with contextlib.suppress(OSError):
        if sys.platform != "win32" and process.returncode is None:
            os.killpg(process.pid, signal.SIGKILL)
    process.kill()
    process.wait()
    with contextlib.suppress(OSError):
        assert process.stdin is not None
        process.stdin.close()


def _memory_limit() -> int:
    text = os.environ.get(MEMORY_VARIABLE, str(DEFAULT_MEMORY_MB))
    if not text.isdecimal() or int(text) == 0:
        raise InputError(f"{MEMORY_VARIABLE} must be a positive whole number of megabytes, not {text!r}")
    return int(text)


def _write(pipe: IO[bytes], message: bytes) -> None:
    pipe.write(len(message).to_bytes(8))
    pipe.write(message)
    pipe.flush()


def _listen(pipe: IO[bytes], deliver: Callable[[bytes | None], object]) -> None:
    """Deliver each message on the pipe from a background thread, and None at its end."""

    def read() -> None:
        try:
            with pipe:
                while len(header := pipe.read(8)) == 8:
                    size = int.from_bytes(header)
                    if len(message := pipe.read(size)) == size:
                        deliver(message)
        finally:
            deliver(None)

    threading.Thread(target=read, daemon=True).start()


def _serve() -> None:
    """The worker's main loop."""
    incoming, outgoing = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb")
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    os.dup2(2, 1)  # What a function prints must reach neither the replies nor the caller's standard output.
    if sys.platform == "linux":
        import ctypes

        # The listener below also notices the parent's death, but not while native code holds the interpreter.
        set_parent_death_signal = 1
        ctypes.CDLL(None).prctl(set_parent_death_signal, signal.SIGKILL)
    requests: queue.SimpleQueue[bytes] = queue.SimpleQueue()
    _listen(incoming, lambda request: os._exit(0) if request is None else requests.put(request))
    while True:
        try:
            sys.path[:], folder, megabytes, call = pickle.loads(requests.get())
            os.chdir(folder)
            _limit_memory(megabytes)
            function, args = pickle.loads(call)
            _write(outgoing, pickle.dumps(("started", None)))
            reply = cloudpickle.dumps(("returned", function(*args)))
        except MemoryError:
            reply = _OUT_OF_MEMORY
        except BaseException as error:
            reply = cloudpickle.dumps(("raised", (_portable(error), traceback.format_exc())))
        sys.stdout.flush()
        _write(outgoing, reply)


_OUT_OF_MEMORY = pickle.dumps(("memory", None))


def _limit_memory(megabytes: int) -> None:
    if sys.platform != "win32":
        import resource

        with contextlib.suppress(ValueError, OverflowError, OSError):  # A lower hard limit is already in force.
            resource.setrlimit(resource.RLIMIT_DATA, (megabytes << 20, resource.getrlimit(resource.RLIMIT_DATA)[1]))


def _portable(error: BaseException) -> Exception:
    """The error itself where it survives pickling and cannot end the caller, otherwise one that describes it."""
    if isinstance(error, Exception):
        with contextlib.suppress(Exception):
            pickle.loads(cloudpickle.dumps(error))
            return error
    return RuntimeError(f"{type(error).__name__}: {error}")
