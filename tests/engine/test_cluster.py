"""A report's fits can run on a Dask cluster, and come to the same numbers there."""

import os

import joblib
import numpy as np
import pandas as pd
from distributed import Client, LocalCluster, get_task_stream
from sklearn.dummy import DummyRegressor

import engine
from tests.engine.test_report_models import mixed


class NotesItsProcess(DummyRegressor):
    def __init__(self, folder=None):
        super().__init__()
        self.folder = folder

    def fit(self, X, y):
        (self.folder / str(os.getpid())).touch()
        return super().fit(X, y)


def test_a_local_cluster_gives_the_numbers_of_one_core(tmp_path):
    frame = pd.DataFrame(mixed(np.random.default_rng(0), 120))
    settings = {"model": NotesItsProcess(tmp_path), "folds": 3, "steps": 50}
    with engine.limit_threads(1):
        alone = engine.report(frame, **settings)
    assert [each.name for each in tmp_path.iterdir()] == [str(os.getpid())]
    with (
        LocalCluster(n_workers=1, threads_per_worker=2, dashboard_address=None) as cluster,
        Client(cluster) as client,
        joblib.parallel_config(backend="dask"),
        get_task_stream() as stream,
    ):
        shared = engine.report(frame, **settings)
        [worker] = client.run(os.getpid).values()
    assert len(stream.data) > 10 and (tmp_path / str(worker)).exists()
    assert shared.results == alone.results
    assert np.array_equal(shared.model.predict(frame), alone.model.predict(frame))
