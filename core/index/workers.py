"""Spreads the first reading of a large wiki over the machine's cores."""

import multiprocessing
import os
import sys
import threading
from collections.abc import Callable, Generator, Sequence
from multiprocessing.connection import Connection, wait
from typing import TypeVar, cast

T = TypeVar("T")

MOST_WORKERS = 8
# Fewer are read sooner than a worker would have started and compiled the guards.
LEAST_EACH = 50


def each_of(names: Sequence[str], work: Callable[[str], T]) -> Generator[tuple[str, T], None, None]:
    """Each name with its result, in any order. What a worker fails at is done here, and so fails in the open.

    Not a process pool: its workers outlive a parent that is killed, and would keep that parent's locks.
    """
    left = dict.fromkeys(names)
    count = min(_cores(), MOST_WORKERS, len(names) // LEAST_EACH)
    pipes: list[Connection] = []
    workers = []
    try:
        for number in range(count if count > 1 else 0):
            try:
                reader, writer = multiprocessing.Pipe(duplex=False)
                pipes.append(reader)
                with writer:
                    share = (names[number::count], work, writer, pipes)
                    worker = multiprocessing.get_context("fork").Process(target=_serve, args=share, daemon=True)
                    worker.start()
                workers.append(worker)
            except (OSError, AssertionError):  # No process can be started here, or this one is a pool's worker.
                break
        while pipes:
            for pipe in cast(list[Connection], wait(pipes)):
                try:
                    name, result = pipe.recv()
                except (EOFError, OSError):
                    pipes.remove(pipe)
                    pipe.close()
                else:
                    del left[name]
                    yield name, result
    finally:
        for pipe in pipes:
            pipe.close()
        for worker in workers:
            worker.kill()
            worker.join()
    for name in left:
        yield name, work(name)


def _cores() -> int:
    """How many processes may work at once. Forking is safe only on Linux, and with no other thread."""
    return len(os.sched_getaffinity(0)) if sys.platform == "linux" and threading.active_count() == 1 else 1


def _serve(names: Sequence[str], work: Callable[[str], object], writer: Connection, readers: list[Connection]) -> None:
    try:
        for reader in readers:
            reader.close()  # So that sending fails once the parent is gone.
        for name in names:
            writer.send((name, work(name)))
    finally:
        os._exit(0)
