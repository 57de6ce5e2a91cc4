import os
from contextlib import ExitStack, closing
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


@pytest.fixture
def opened():
    """Opens a lab's name, or a lesson, in the app, and returns its `User`."""
    from tests.tuiapp.user import User

    def open_it(what="train", **options):
        start = User.at_lab if isinstance(what, str) else User.at_lesson
        return stack.enter_context(closing(start(what, **options)))

    with ExitStack() as stack:
        yield open_it
