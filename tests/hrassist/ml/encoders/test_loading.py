import os
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import pytest

from hrassist.ml.encoders import ModelUnavailable, UnsupportedModel, cache, embedder, is_cached, loading, reranker
from tests.hrassist.ml.encoders.tiny import Tiny

pytestmark = pytest.mark.usefixtures("empty_cache")


def put_in_hub_cache(tmp_path, name):
    repository = tmp_path / "cache" / "hub" / f"models--{name.replace('/', '--')}"
    Tiny(repository / "snapshots" / ("0" * 40))
    (repository / "refs").mkdir()
    (repository / "refs" / "main").write_text("0" * 40)


def test_without_a_network_the_failure_is_explained_and_remembered_for_a_while(tmp_path, monkeypatch):
    name = "example/not-yet-here"
    assert not is_cached(name)
    with pytest.raises(ModelUnavailable, match="not on this machine, and the Hugging Face hub cannot be reached"):
        embedder(name)
    put_in_hub_cache(tmp_path, name)
    with pytest.raises(ModelUnavailable):
        embedder(name)
    monkeypatch.setattr(loading, "RETRY_AFTER_SECONDS", 0)
    assert embedder(name).name == name
    assert is_cached(name)


def test_a_hub_that_never_answers_is_given_up_on(empty_cache):
    empty_cache.listen()
    with pytest.raises(ModelUnavailable, match="cannot be reached"):
        embedder("example/silent")


def test_a_silent_hub_is_waited_for_once_and_not_for_each_model(empty_cache):
    empty_cache.listen()
    for name in ("example/first", "example/second"):
        with pytest.raises(ModelUnavailable, match="cannot be reached"):
            embedder(name)
    empty_cache.setblocking(False)
    empty_cache.accept()[0].close()
    with pytest.raises(BlockingIOError):
        empty_cache.accept()


def test_a_converted_model_never_contacts_the_hub(tmp_path, empty_cache):
    put_in_hub_cache(tmp_path, "example/converted")
    cache.prepare("example/converted")
    empty_cache.listen()
    empty_cache.setblocking(False)
    assert len(embedder("example/converted").queries(["hi"])) == 1
    with pytest.raises(BlockingIOError):
        empty_cache.accept()


def test_simultaneous_first_uses_convert_once(tmp_path, capfd):
    name = Tiny(tmp_path / "model").name
    with ThreadPoolExecutor(4) as pool:
        other_process = pool.submit(cache.prepare, name)
        assert len(set(pool.map(embedder, [name] * 3))) == 1
    assert other_process.result().is_dir()
    assert capfd.readouterr().err.count("Converting") == 1


def test_a_changed_folder_is_converted_again(tmp_path):
    before = cache.converted_folder(Tiny(tmp_path / "model").name)
    os.utime(tmp_path / "model" / "model.safetensors", (1, 1))
    assert cache.converted_folder(str(tmp_path / "model")) != before


def test_an_unsupported_architecture_is_named(tmp_path):
    with pytest.raises(UnsupportedModel, match="mpnet architecture"):
        embedder(Tiny(tmp_path / "model", family="mpnet").name)


def test_a_model_for_another_task_is_refused(tmp_path):
    with pytest.raises(UnsupportedModel, match="is for embedding, not reranking"):
        reranker(Tiny(tmp_path / "model").name)


def test_damaged_weights_are_refused_and_leave_nothing_behind(tmp_path):
    tiny = Tiny(tmp_path / "model")
    (tiny.folder / "model.safetensors").write_bytes(b"cut short")
    with pytest.raises(UnsupportedModel, match="cannot be read"):
        embedder(tiny.name)
    assert not [path for path in cache.converted_folder(tiny.name).parent.iterdir() if path.is_dir()]


@pytest.mark.skipif(not hasattr(os, "fork"), reason="needs fork")
def test_importing_is_light_and_a_loaded_model_survives_a_fork(tmp_path):
    script = """
import os, signal, sys
from hrassist.ml.encoders import embedder
assert not {"django", "onnx", "onnxruntime", "huggingface_hub", "tokenizers"} & set(sys.modules)
model = embedder(sys.argv[1])
before = model.passages(["a", "b", "c"])
if os.fork() == 0:
    signal.alarm(30)
    os._exit(int((model.passages(["a", "b", "c"]) != before).any()))
assert os.wait()[1] == 0
"""
    subprocess.run([sys.executable, "-c", script, Tiny(tmp_path / "model").name], check=True)
