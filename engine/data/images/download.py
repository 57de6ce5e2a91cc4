"""The CMU face images (Tom Mitchell; free for educational use with attribution)."""

import os
from collections.abc import Generator
from concurrent.futures import ThreadPoolExecutor, wait
from pathlib import Path

import platformdirs
import pooch

from engine.errors import InputError

URL = "https://archive.ics.uci.edu/ml/machine-learning-databases/faces-mld/faces_4.tar.gz"
SHA256 = "fee2175af429f964d51d4b13cd7c2c23afbbc309edf8d9b84c975d2c1b41e8f4"
BYTES = 414_060
_MOST_BYTES = 10 * BYTES  # a mirror that sends more is not sending this file
_PATIENCE, _POLL = 15, 0.1  # seconds: for a silent server, and between reports of progress


class _Meter:
    """Counts bytes, in the guise of the progress bar that pooch expects."""

    received = 0

    def update(self, count: int) -> None:
        self.received += count
        if self.received > _MOST_BYTES:
            raise ValueError("the file is far too large")

    def reset(self) -> None:
        self.received = 0

    def close(self) -> None: ...


def fetch_cmu_faces() -> Generator[float, None, Path]:
    """Yield the share downloaded so far, and return the archive's place in the user's cache."""
    url = os.environ.get("OVERFIT_FACES_URL", URL)
    cache, meter = platformdirs.user_cache_path("overfit-tui"), _Meter()
    pooch.get_logger().setLevel("ERROR")
    downloader = pooch.HTTPDownloader(progressbar=meter, timeout=_PATIENCE)
    pool = ThreadPoolExecutor(1)
    job = pool.submit(pooch.retrieve, url, SHA256, "faces_4.tar.gz", cache, downloader=downloader)
    pool.shutdown(wait=False)
    while not wait([job], timeout=_POLL).done:
        yield min(meter.received / BYTES, 1)
    try:
        return Path(job.result())
    except (OSError, ValueError) as error:
        raise InputError(
            f"Could not download the CMU faces: {_cause(error)}. "
            f"Fetch {url} by hand, then run: overfit-tui faces faces_4.tar.gz"
        ) from error


def _cause(error: Exception) -> str:
    if not isinstance(error, OSError):
        return "what arrived does not match the checksum"
    if (response := getattr(error, "response", None)) is not None:
        return f"the server answered {response.status_code}"
    return f"{error.filename}: {error.strerror}" if error.filename else "the connection failed"
