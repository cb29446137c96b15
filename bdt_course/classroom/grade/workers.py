"""Where submissions are graded: on this machine's cores, or on a Dask cluster. Only the caller writes marks."""

import gc
import multiprocessing
import os
import signal
import threading
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import FIRST_COMPLETED, Future, ProcessPoolExecutor, wait
from concurrent.futures.process import BrokenProcessPool
from itertools import islice
from multiprocessing.queues import Queue

from bdt_course.errors import CourseError
from bdt_course.grading.assignment import Assignment
from bdt_course.grading.pipeline import grade_submission
from bdt_course.grading.result import Result
from bdt_course.grading.sandbox.probe import why_no_sandbox
from bdt_course.grading.sandbox.process import Template, close_template
from bdt_course.grading.submission import Submission

_assignments: list[Assignment] = []


def core_count() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def grade_locally(assignment: Assignment, submissions: Iterable[Submission], jobs: int) -> Iterator[list[Result]]:
    if jobs == 1:
        try:
            yield from ([grade_submission(assignment, submission)] for submission in submissions)
        finally:
            close_template()
        return
    context = multiprocessing.get_context("spawn")
    # As an argument, the assignment would fill the pipe to a worker that dies as it starts, and block for ever.
    copies: Queue[Assignment] = context.Queue()
    copies.cancel_join_thread()
    for _ in range(jobs):
        copies.put(assignment)
    pool = ProcessPoolExecutor(jobs, context, _start_worker, (copies,))
    try:
        yield from _as_completed(lambda submission: pool.submit(_grade, submission), submissions, 3 * jobs)
    except BaseException as error:
        for worker in multiprocessing.active_children():
            worker.kill()
        if isinstance(error, BrokenProcessPool):
            raise CourseError("A grading process was killed. Grade again: finished work is kept.") from None
        raise
    finally:
        pool.shutdown(cancel_futures=True)
        copies.close()


def grade_on_cluster(assignment: Assignment, submissions: Iterable[Submission], address: str) -> Iterator[list[Result]]:
    try:
        from distributed import Client, KilledWorker
    except ImportError:
        raise CourseError("--scheduler needs Dask. Install bdt-course with its extra: bdt-course[cluster]") from None
    try:
        client = Client(address, timeout=20, set_as_default=False)
    except (OSError, ValueError):
        raise CourseError(f"No Dask scheduler answers at {address}.") from None
    with client, client.get_executor(pure=False) as executor:
        try:
            client.wait_for_workers(1, timeout=60)
            # A task, not scattered data, so that the scheduler can supply it again if a worker dies.
            shared = client.submit(_unchanged, assignment, pure=False)
            in_flight = 3 * max(1, sum(client.nthreads().values()))
            yield from _as_completed(
                lambda each: executor.submit(_grade_remotely, shared, each), submissions, in_flight
            )
        except (KilledWorker, OSError) as error:
            raise CourseError(f"The cluster at {address} failed: {error} Grade again: finished work is kept.") from None


def _as_completed(
    submit: Callable[[Submission], Future[Result]], submissions: Iterable[Submission], in_flight: int
) -> Iterator[list[Result]]:
    """All the results that are ready. Only a few submissions are in memory at a time, however large the class."""
    waiting = iter(submissions)
    running = set(map(submit, islice(waiting, in_flight)))
    while running:
        done, running = wait(running, return_when=FIRST_COMPLETED)
        # First, so that the workers have work while these are written.
        running |= set(map(submit, islice(waiting, len(done))))
        yield [future.result() for future in done]


def _start_worker(copies: "Queue[Assignment]") -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    threading.Thread(target=_die_with_parent, daemon=True).start()
    _assignments.append(copies.get())
    Template.for_assignment(_assignments[0])
    # The key is large and lasts, so the collector need not go through it again and again.
    _ = _assignments[0].key
    gc.freeze()


def _die_with_parent() -> None:
    if parent := multiprocessing.parent_process():
        parent.join()
        os._exit(1)


def _grade(submission: Submission) -> Result:
    return grade_submission(_assignments[0], submission)


def _unchanged(assignment: Assignment) -> Assignment:
    return assignment


def _grade_remotely(assignment: Assignment, submission: Submission) -> Result:
    if assignment.sandboxed and (reason := why_no_sandbox()):
        raise CourseError(f"A worker of the cluster has no sandbox: {reason}.")
    return grade_submission(assignment, submission)
