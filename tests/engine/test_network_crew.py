"""Sharing work among threads and helper processes, and stopping it."""

import os
import signal
import subprocess
import sys
import threading
import time
from contextlib import suppress
from pathlib import Path

import pytest
from numpy.testing import assert_allclose

from engine.errors import InputError
from engine.models.mlp import MLP
from engine.models.network import folds, helper
from engine.models.network.crew import Crew
from engine.threads import blas, cores, limit_threads, one_blas_thread
from tests.engine.networks import problem, some_folds

both_ways = pytest.mark.parametrize("processes", [False, True])


@pytest.fixture(autouse=True)
def two_cores_and_no_helpers(monkeypatch):
    monkeypatch.setattr(folds, "cores", lambda: 2)
    helper.dismiss()
    yield
    helper.dismiss()


def who(task, check=None):
    time.sleep(0.01)
    return task, os.getpid()


def die_if_a_helper(parent, check=None):
    if os.getpid() != parent:
        os._exit(1)
    time.sleep(0.01)
    return "done"


def fail(task, check=None):
    time.sleep(0.01)
    if task == 5:
        raise InputError("five")


def started_helper():
    ready = helper.Helper.hire()
    assert ready.started.wait(60)
    ready.release()
    return ready._child


def test_a_helper_shares_the_work_and_is_used_again():
    child = started_helper()
    for _ in range(2):
        tasks, workers = zip(*Crew(2, True).map(who, range(50)), strict=True)
        assert tasks == tuple(range(50))
        assert set(workers) == {os.getpid(), child.pid}


def test_helpers_train_the_same_networks_as_threads():
    data, net = problem(rows=500), MLP(steps=100)
    child, some = started_helper(), some_folds(data, 10)
    with limit_threads(2):
        expected = list(net.predict_folds(data, some))
    assert_allclose(list(net.predict_folds(data, some)), expected, atol=1e-5)
    assert [idle._child for idle in helper._idle] == [child]
    assert child.poll() is None


def test_small_jobs_and_limited_ones_start_no_process():
    list(MLP(steps=20).predict_folds(problem(), some_folds(problem())))
    with limit_threads(None):
        list(MLP(steps=100).predict_folds(problem(rows=500), some_folds(problem(rows=500))))
    assert not helper._idle


def test_the_work_of_a_helper_that_dies_is_still_done():
    started_helper()
    assert list(Crew(2, True).map(die_if_a_helper, [os.getpid()] * 20)) == ["done"] * 20


def test_the_work_is_done_where_no_helper_can_start(monkeypatch, tmp_path):
    monkeypatch.setattr(sys, "executable", str(tmp_path / "missing"))
    assert [task for task, _ in Crew(2, True).map(who, range(5))] == list(range(5))


@both_ways
def test_an_error_reaches_the_caller(processes):
    with pytest.raises(InputError, match="five"):
        list(Crew(2, processes).map(fail, range(9)))


@both_ways
def test_an_interrupt_stops_all_work_and_leaves_the_engine_usable(processes):
    data, child = problem(rows=500), started_helper()
    threads, before = set(threading.enumerate()), blas().info()
    timer = threading.Timer(0.3, signal.pthread_kill, [threading.get_ident(), signal.SIGINT])
    handler = signal.signal(signal.SIGINT, signal.default_int_handler)
    with pytest.raises(KeyboardInterrupt), limit_threads(2, processes):
        timer.start()
        next(MLP(steps=10**9).predict_folds(data, some_folds(data)))
    signal.signal(signal.SIGINT, handler)
    assert set(threading.enumerate()) <= {*threads, timer}
    assert (child.poll() is not None) == processes
    assert blas().info() == before
    assert len(list(MLP(steps=2).predict_folds(data, some_folds(data)))) == 5


@both_ways
def test_closing_the_generator_stops_all_work(processes):
    data, threads = problem(rows=500), set(threading.enumerate())
    started_helper()
    with limit_threads(2, processes):
        answers = MLP(steps=30).predict_folds(data, some_folds(data) * 10_000)
        next(answers)
        answers.close()
    assert set(threading.enumerate()) <= threads


SCRIPT = """
import os, sys, time, engine, numpy as np
from engine.models.network import folds, helper
folds.cores = lambda: 2
print("run", flush=True)
X = np.random.default_rng(0).normal(size=(500, 4))
engine.cross_validate(engine.MLP(steps=100), X, X[:, 0] > 0, cv=10, lambdas=[0, 1, 2])
helper._idle[0].started.wait()
print(helper._idle[0]._child.pid, flush=True)
if sys.argv[1] == "fork" and not os.fork():
    os.close(1)
    sys.stdin.read()
    os._exit(0)
engine.cross_validate(engine.MLP(steps=10**9), X, X[:, 0] > 0, cv=10)
"""


def is_running(pid):
    with suppress(OSError), open(f"/proc/{pid}/stat") as stat:
        return stat.read().split()[2] != "Z"
    return False


@pytest.mark.skipif(sys.platform != "linux", reason="reads /proc")
@pytest.mark.parametrize("how", ["plain", "fork"])
def test_an_unguarded_script_runs_once_and_its_helper_dies_with_it(how, tmp_path):
    (tmp_path / "script.py").write_text(SCRIPT)
    command = [sys.executable, tmp_path / "script.py", how]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as script:
        try:
            assert script.stdout.readline() == b"run\n"
            pid = int(script.stdout.readline())
            time.sleep(0.2)
            assert is_running(pid)
        finally:
            script.kill()
        deadline = time.monotonic() + 10
        while is_running(pid) and time.monotonic() < deadline:
            time.sleep(0.01)
        assert not is_running(pid)


UNFINISHED = """
import engine
from tests.engine.networks import problem, some_folds
data = problem(rows=500)
with engine.limit_threads(2, {}):
    answers = engine.MLP(steps=300).predict_folds(data, some_folds(data) * 1000)
    next(answers)
"""


@both_ways
def test_a_script_may_end_with_work_unfinished(processes):
    command = [sys.executable, "-X", "dev", "-c", UNFINISHED.format(processes)]
    script = subprocess.run(command, capture_output=True, timeout=60, cwd=Path(__file__).parents[2])
    assert (script.returncode, script.stderr) == (0, b"")


def test_the_limit_holds_only_inside_its_block():
    before = cores(), blas().info()
    with limit_threads(1):
        assert cores() == 1
        assert all(library["num_threads"] == 1 for library in blas().info())
    assert (cores(), blas().info()) == before


@pytest.mark.parametrize("n", [0, -1, 1.5, "2"])
def test_a_bad_limit_is_refused(n):
    with pytest.raises(InputError), limit_threads(n):
        pass


def test_blas_is_restored_by_whoever_leaves_last():
    with blas().limit(limits=2):
        first, second = one_blas_thread(), one_blas_thread()
        first.__enter__(), second.__enter__(), first.__exit__(None, None, None)
        assert all(library["num_threads"] == 1 for library in blas().info())
        second.__exit__(None, None, None)
        assert all(library["num_threads"] == 2 for library in blas().info())
