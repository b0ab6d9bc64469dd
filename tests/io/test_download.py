import gzip
import hashlib
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest

from nullsig.errors import InputError
from nullsig.io.download import fetch

CONTENT = b"1 2 3\n2 3\n"
SHA256 = hashlib.sha256(CONTENT).hexdigest()


@pytest.fixture
def serve(monkeypatch):
    """Start a loopback server that gives these replies in turn, and return its file's url."""
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    monkeypatch.setattr("time.sleep", lambda seconds: None)
    replies = []

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            status, body = replies.pop(0)
            self.send_response(status)
            if is_packed := body.startswith(b"\x1f\x8b"):
                self.send_header("Content-Encoding", "gzip")
            self.send_header("Content-Length", str(len(body if is_packed else CONTENT)))
            self.end_headers()
            self.wfile.write(body)

    def start(*given):
        replies.extend(given)
        return f"http://127.0.0.1:{server.server_port}/data.dat"

    with HTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,)).start()
        yield start
        server.shutdown()


@pytest.mark.parametrize("name", ["data.gz", "data.dat"])
def test_gzip_is_undone_only_where_it_is_the_servers_own(serve, tmp_path, name):
    packed = gzip.compress(CONTENT)
    stored = packed if name.endswith(".gz") else CONTENT
    fetch(serve((200, packed)), tmp_path / name, hashlib.sha256(stored).hexdigest(), None)
    assert (tmp_path / name).read_bytes() == stored


@pytest.mark.parametrize("sha256", [SHA256, None])
def test_an_error_and_a_cut_transfer_are_retried(serve, tmp_path, sha256):
    fetch(
        serve((503, CONTENT), (200, CONTENT[:4]), (200, CONTENT)), tmp_path / "file", sha256, None
    )
    assert (tmp_path / "file").read_bytes() == CONTENT


@pytest.mark.parametrize(
    ("reply", "message"),
    [((404, CONTENT), "(?s)HTTP 404.*mirror"), ((200, CONTENT[::-1]), f"expected {SHA256}")],
)
def test_a_failure_is_named_and_leaves_no_file(serve, tmp_path, reply, message):
    with pytest.raises(InputError, match=message):
        fetch(serve(*[reply] * 3), tmp_path / "file", SHA256, None)
    assert not list(tmp_path.iterdir())


def test_the_mirror_replaces_the_download_and_is_checked(serve, tmp_path):
    (tmp_path / "data.dat").write_bytes(CONTENT)
    with pytest.raises(InputError, match=f"its sha256 is {SHA256}"):
        fetch(serve(), tmp_path / "file", "0" * 64, str(tmp_path))
    assert not (tmp_path / "file").exists()
    fetch(serve(), tmp_path / "file", SHA256, str(tmp_path))
    assert (tmp_path / "file").read_bytes() == CONTENT
