"""Sharing work among threads, stopping it, and the limits on BLAS's own threads."""

import os
import signal
import subprocess
import sys
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import nullcontext

import pytest
import threadpoolctl
from threadpoolctl import threadpool_info, threadpool_limits

from engine import threads
from engine.errors import InputError
from engine.models.mlp import MLP
from engine.threads import check_cancelled, cores, limit_threads, one_blas_thread, parallel_map
from tests.engine.networks import problem, some_folds

PATIENCE = 30  # seconds, after which something is taken to hang


def blas_threads():
    return {each["num_threads"] for each in threadpool_info() if each["user_api"] == "blas"}


needs_a_known_blas = pytest.mark.skipif(not blas_threads(), reason="threadpoolctl knows no BLAS")


@pytest.fixture(autouse=True)
def three_cores_and_two_blas_threads(monkeypatch):
    monkeypatch.setattr(os, "sched_getaffinity", lambda _: {0, 1, 2}, raising=False)
    limits = threadpool_limits(2)
    with threadpool_limits():  # whose end lets any thread set the limit
        pass
    yield
    limits.restore_original_limits()
    with threadpool_limits():
        pass


def run_script(text):
    command = [sys.executable, "-X", "dev", "-W", "ignore::DeprecationWarning", "-c", text]
    script = subprocess.run(command, capture_output=True, timeout=2 * PATIENCE, text=True)
    assert (script.returncode, script.stderr) == (0, "")
    return script.stdout.split()


def wait_for_the_end_of(started):
    for thread in started:
        thread.join(PATIENCE)
        assert not thread.is_alive()


@pytest.mark.parametrize("n", [1, 2, 3])
def test_as_many_tasks_run_at_once_as_the_limit_allows(n):
    together, before = threading.Barrier(n, timeout=PATIENCE), threading.active_count()

    def task(i):
        together.wait()
        return i, threading.get_ident(), cores()

    with limit_threads(n):
        order, workers, nested = zip(*parallel_map(task, range(12)), strict=True)
    assert order == tuple(range(12))
    assert len(set(workers)) == n
    assert set(nested) == {1}
    assert threading.active_count() <= before


def test_an_error_reaches_the_caller_and_cancels_the_other_tasks():
    begun, before = [], set(threading.enumerate())

    def task(i):
        begun.append(i)
        if i == 2:
            raise InputError("two")
        while True:
            check_cancelled()
            time.sleep(0.001)

    with pytest.raises(InputError, match="two"):
        parallel_map(task, range(50))
    wait_for_the_end_of(set(threading.enumerate()) - before)
    assert len(begun) <= 4


@pytest.mark.parametrize("delay", [0.001, 0.003, 0.01, 0.2])
def test_an_interrupt_stops_training_and_leaves_the_engine_usable(delay):
    data, before = problem(rows=500), set(threading.enumerate())
    timer = threading.Timer(delay, signal.pthread_kill, [threading.get_ident(), signal.SIGINT])
    handler = signal.signal(signal.SIGINT, signal.default_int_handler)
    with pytest.raises(KeyboardInterrupt):
        timer.start()
        next(MLP(64, steps=10**9).predict_folds(data, some_folds(data)))
    signal.signal(signal.SIGINT, handler)
    wait_for_the_end_of(thread for thread in set(threading.enumerate()) - before if thread.ident)
    assert blas_threads() <= {2}
    assert len(list(MLP(64, steps=2).predict_folds(data, some_folds(data)))) == 5


def test_nothing_runs_and_no_limit_holds_while_the_caller_has_a_result():
    data, before = problem(rows=500), threading.active_count()
    answers = MLP(64, steps=2).predict_folds(data, some_folds(data) * 10_000)
    next(answers)
    assert threading.active_count() <= before
    assert blas_threads() <= {2}


@needs_a_known_blas
@pytest.mark.parametrize("outer", [nullcontext, limit_threads, threadpool_limits])
def test_each_task_has_one_blas_thread_under_any_outer_limit(outer):
    with outer(2):
        assert parallel_map(lambda _: blas_threads(), range(4)) == [{1}] * 4
        assert blas_threads() == {2}


@needs_a_known_blas
def test_a_limit_holds_only_inside_its_block_and_never_adds_blas_threads():
    with limit_threads(1):
        assert (cores(), blas_threads()) == (1, {1})
    with limit_threads(8, processes=True):
        assert (cores(), blas_threads()) == (3, {2})
    assert (cores(), blas_threads()) == (3, {2})


@pytest.mark.parametrize("n", [0, -1, 1.5, "2"])
def test_a_bad_limit_is_refused(n):
    with pytest.raises(InputError), limit_threads(n):
        pass


class PerThread(threading.local):
    """A library with a setting for each thread, as MKL has."""

    num_threads = 2

    def set_num_threads(self, n):
        self.num_threads = n


@needs_a_known_blas
@pytest.mark.parametrize("first_to_end", [0, 1])
@pytest.mark.parametrize("limit", [one_blas_thread, lambda: limit_threads(1)])
def test_limits_that_overlap_in_two_threads_are_restored(limit, first_to_end, monkeypatch):
    mkl, controller = PerThread(), threadpoolctl.ThreadpoolController()
    monkeypatch.setattr(controller, "limit", threadpoolctl.ThreadpoolController().limit)
    controller.lib_controllers.append(mkl)
    monkeypatch.setattr(threads, "get_cached_controller", lambda: controller)
    with ThreadPoolExecutor(1) as one, ThreadPoolExecutor(1) as other:
        blocks = [(one, limit()), (other, limit())]
        for thread, block in blocks:
            thread.submit(block.__enter__).result()
            assert thread.submit(lambda: mkl.num_threads).result() == 1
        for thread, block in blocks[first_to_end], blocks[1 - first_to_end]:
            assert 1 in blas_threads()
            thread.submit(block.__exit__, None, None, None).result()
            assert thread.submit(lambda: mkl.num_threads).result() == 2
        assert (cores(), blas_threads()) == (3, {2})


SCRIPT = """
import os, signal, threading, time, engine, numpy as np
from engine import threads
os.sched_getaffinity = lambda _: {0, 1}
X = np.random.default_rng(0).normal(size=(500, 4))
def train(steps=5):
    return engine.cross_validate(engine.MLP(64, steps=steps), X, X[:, 0] > 0, lambdas=[0, 1, 2])
"""


def test_a_script_needs_no_main_guard_and_starts_no_process():
    script = """
print("once")
train()
try:
    os.waitpid(-1, os.WNOHANG)
except ChildProcessError:
    print("childless")
"""
    assert run_script(SCRIPT + script) == ["once", "childless"]


def test_a_thread_may_train_after_the_script_has_ended():
    script = """
train()
def later():
    threading.main_thread().join()
    print(len(train().errors))
threading.Thread(target=later).start()
"""
    assert run_script(SCRIPT + script) == ["3"]


def test_a_fork_can_train_though_another_thread_was_setting_a_limit():
    script = f"""
train()
inside, forked = threading.Event(), threading.Event()
def hold():
    with engine.limit_threads(1):
        with threads._lock:
            inside.set()
            time.sleep(0.2)
        forked.wait()
threading.Thread(target=hold).start()
inside.wait()
if not os.fork():
    signal.alarm({PATIENCE})
    print(threads.cores(), len(train().errors), flush=True)
    os._exit(0)
forked.set()
os.wait()
"""
    assert run_script(SCRIPT + script) == ["2", "3"]


def test_training_stands_still_during_a_fork():
    """Or the child might inherit a lock inside BLAS. Hooks run before a fork in reverse order."""
    watch = """
import os, time
updates = []
def stands_still():
    before = len(updates)
    time.sleep(0.05)
    print(len(updates) == before, flush=True)
os.register_at_fork(before=stands_still)
"""
    script = """
from engine.models.network.gradient import Gradient
Gradient.compute = lambda self: updates.append(time.sleep(0.001))
threading.Thread(target=train, args=[300]).start()
while not updates:
    time.sleep(0.001)
os.wait() if os.fork() else os._exit(0)
"""
    assert run_script(watch + SCRIPT + script) == ["True"]


def test_the_command_line_limits_accelerate_before_numpy_loads(monkeypatch):
    monkeypatch.delenv("VECLIB_MAXIMUM_THREADS", raising=False)
    script = "import os, sys, tuiapp.cli\n"
    script += "print(os.environ['VECLIB_MAXIMUM_THREADS'], 'numpy' in sys.modules)"
    assert run_script(script) == ["1", "False"]


def test_each_task_has_one_openmp_thread():
    from sklearn.utils._openmp_helpers import _openmp_effective_n_threads

    assert parallel_map(lambda _: _openmp_effective_n_threads(), range(4)) == [1] * 4
