import socket

import pytest


@pytest.fixture
def empty_cache(tmp_path, monkeypatch):
    """A new Hugging Face cache, and a hub address on which nothing listens."""
    for variable in ("HF_HUB_CACHE", "HF_ASSETS_CACHE", "HF_HUB_OFFLINE"):
        monkeypatch.delenv(variable, raising=False)
    monkeypatch.setenv("HF_HOME", str(tmp_path / "cache"))
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    with socket.socket() as hub:
        hub.bind(("127.0.0.1", 0))
        monkeypatch.setenv("HF_ENDPOINT", f"http://127.0.0.1:{hub.getsockname()[1]}")
        yield hub
