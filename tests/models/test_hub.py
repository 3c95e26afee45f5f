"""A model's files all come from one commit. The library is the real one, and the hub is on loopback."""

import hashlib
import shutil
import threading
from functools import partial
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from types import SimpleNamespace

import pytest
from huggingface_hub import constants, hf_hub_download

from making import save_external
from trtmatrix.errors import HostFault
from trtmatrix.execution.cache.clean import clean_cache
from trtmatrix.models.sources import download_model

DATA = "weights.bin"


@pytest.fixture
def hub(tmp_path, monkeypatch):
    """Has two graphs that share their data. It answers 429 for the files in `busy`."""
    graph = save_external("convnet", tmp_path / "made" / "net.onnx").read_bytes()
    hub = SimpleNamespace(files={"a.onnx": graph, "b.onnx": graph, DATA: b"old"}, commit="1", busy=())

    class Handler(BaseHTTPRequestHandler):
        def do_HEAD(self):
            name = self.path.rpartition("/")[2]
            content = hub.files.get(name, b"")
            self.send_response(429 if name in hub.busy else 200 if content else 404)
            self.send_header("X-Repo-Commit", hub.commit * 40)
            self.send_header("ETag", hashlib.sha256(content).hexdigest())
            self.send_header("Content-Length", str(len(content)))
            self.end_headers()
            return content

        def do_GET(self):
            self.wfile.write(self.do_HEAD())

    def fetch(name):
        """Gives the data that the model comes with."""
        return download_model(f"hf:owner/repo/{name}", tmp_path / "cache").with_name(DATA).read_bytes()

    hub.fetch = fetch
    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        address = f"http://127.0.0.1:{server.server_port}"
        monkeypatch.setattr("huggingface_hub.hf_hub_download", partial(hf_hub_download, endpoint=address))
        monkeypatch.setattr(constants, "HF_HUB_CACHE", str(tmp_path / "hub"))
        monkeypatch.setattr(constants, "HF_HUB_OFFLINE", False)
        monkeypatch.setattr(constants, "HF_HUB_DISABLE_IMPLICIT_TOKEN", True)
        monkeypatch.setattr(constants, "HF_HUB_DISABLE_TELEMETRY", True)
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        yield hub
        server.shutdown()


def change_model(hub):
    hub.commit = "2"
    hub.files["a.onnx"] += b"\x32\x03new"  # The model's doc_string.
    hub.files[DATA] = b"new"


@pytest.mark.parametrize("stale", ["a.onnx", DATA])
def test_a_model_that_was_half_updated_is_refused_until_it_is_whole(hub, stale):
    assert hub.fetch("a.onnx") == b"old"
    change_model(hub)
    for busy in ([stale], list(hub.files)):
        hub.busy = busy
        with pytest.raises(HostFault, match=r"different commits.*Run it again"):
            hub.fetch("a.onnx")
    hub.busy = ()
    assert hub.fetch("a.onnx") == b"new"


def test_data_that_another_model_updated_is_refused_for_the_old_graph(hub):
    hub.fetch("a.onnx")
    change_model(hub)
    hub.fetch("b.onnx")
    hub.busy = hub.files
    assert hub.fetch("b.onnx") == b"new"
    with pytest.raises(HostFault, match="different commits"):
        hub.fetch("a.onnx")


@pytest.mark.parametrize("older_release", [False, True])
@pytest.mark.parametrize(("fetched", "busy"), [("b.onnx", ()), ("a.onnx", [DATA]), ("a.onnx", ["a.onnx"])])
def test_an_unchanged_model_outlasts_a_new_commit(hub, tmp_path, older_release, fetched, busy):
    hub.fetch("a.onnx")
    if older_release:
        shutil.rmtree(tmp_path / "cache/huggingface/owner/repo/.cache/huggingface/trtmatrix")
    hub.commit, hub.busy = "2", busy
    assert hub.fetch(fetched) == b"old"
    hub.busy = hub.files
    assert hub.fetch("a.onnx") == b"old"
    clean_cache(tmp_path / "cache", dry_run=False)
    assert not (tmp_path / "cache/huggingface").exists()
