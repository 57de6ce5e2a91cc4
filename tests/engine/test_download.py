"""Every download here is from a server on this machine."""

import hashlib
import io
import threading
import time
import zipfile
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest

from engine import run_lab
from engine.data.images import download
from engine.errors import InputError
from engine.labs.faces import LAB


def archive():
    with zipfile.ZipFile(stream := io.BytesIO(), "w") as out:
        for i in range(20):
            out.writestr(f"{'ab'[i % 2]}/{i}.pgm", b"P5 16 16 255 " + bytes([i]) * 256)
    return stream.getvalue()


ARCHIVE = archive()


class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        server = self.server
        server.requests += 1
        self.send_response(server.status)
        self.send_header("Content-Length", str(max(len(server.body), len(ARCHIVE))))
        self.end_headers()
        self.wfile.write(server.body[:4096])
        time.sleep(server.pause)
        self.wfile.write(server.body[4096:])

    def log_message(self, *_):
        pass


@pytest.fixture
def server(tmp_path, monkeypatch):
    with HTTPServer(("127.0.0.1", 0), Handler) as server:
        server.requests, server.status, server.body, server.pause = 0, 200, ARCHIVE, 0
        server.url = f"http://127.0.0.1:{server.server_port}/faces_4.tar.gz"
        monkeypatch.setenv("OVERFIT_FACES_URL", server.url)
        monkeypatch.setenv("no_proxy", "127.0.0.1")
        monkeypatch.setattr(download.platformdirs, "user_cache_path", lambda _: tmp_path)
        monkeypatch.setattr(download, "SHA256", hashlib.sha256(ARCHIVE).hexdigest())
        monkeypatch.setattr(download, "BYTES", len(ARCHIVE))
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        yield server
        server.shutdown()


def fetch():
    return run_lab("faces", data="cmu-faces", steps=1)


def test_it_is_downloaded_once_with_progress(server, tmp_path):
    server.pause = 0.5
    snapshots = list(LAB.run(LAB.defaults.changed({"data": "cmu-faces", "steps": 1})))
    assert any(0 < each.waiting.share < 1 for each in snapshots if each.waiting)
    assert [each.progress for each in snapshots] == sorted(each.progress for each in snapshots)
    assert fetch()["classes"] == ["a", "b"]
    assert server.requests == 1
    assert [path.read_bytes() for path in tmp_path.iterdir()] == [ARCHIVE]


def test_a_damaged_copy_in_the_cache_is_replaced(server, tmp_path):
    (tmp_path / "faces_4.tar.gz").write_bytes(ARCHIVE[:100])
    fetch()
    assert (tmp_path / "faces_4.tar.gz").read_bytes() == ARCHIVE


@pytest.mark.parametrize(
    ("status", "body", "cause"),
    [
        (404, ARCHIVE, "answered 404"),
        (200, ARCHIVE[::-1], "checksum"),
        (200, ARCHIVE * 11, "checksum"),
        (200, ARCHIVE[:2000], "connection failed"),
    ],
    ids=["missing", "altered", "too large", "cut short"],
)
def test_a_failure_says_what_to_fetch_and_leaves_nothing(server, tmp_path, status, body, cause):
    server.status, server.body = status, body
    with pytest.raises(InputError, match=f"{cause}.*Fetch {server.url} by hand"):
        fetch()
    assert list(tmp_path.iterdir()) == []


def test_the_checksum_is_that_of_the_real_archive(real_data):
    raw = (real_data / "faces/faces_4.tar.gz").read_bytes()
    assert (hashlib.sha256(raw).hexdigest(), len(raw)) == (download.SHA256, download.BYTES)
