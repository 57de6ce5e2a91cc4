import os
from pathlib import Path

import pytest
from hypothesis import settings

settings.register_profile("seeded", derandomize=True, max_examples=50, deadline=None, database=None)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def real_data():
    """The folder of published data sets, which are not part of this repository."""
    folder = os.environ.get("OVERFIT_TEST_DATA")
    if not folder:
        pytest.skip("set OVERFIT_TEST_DATA to the folder of published data sets")
    return Path(folder).resolve()


@pytest.fixture(autouse=True)
def state_folder(tmp_path_factory, monkeypatch):
    """No test sees, or leaves, any state of the user's."""
    home = tmp_path_factory.mktemp("state")
    monkeypatch.setenv("XDG_STATE_HOME", str(home))
    monkeypatch.delenv("NO_COLOR", raising=False)
    return home / "overfit-tui"
