import numpy as np
import pytest

from hrassist.ml import encoders
from hrassist.ml.encoders import adapter, cache
from tests.hrassist.ml.encoders.tiny import WIDTH, Tiny

LAYER = "encoder.layer.1.attention.output.dense"


def write_adapter(path, seed=0, width=WIDTH):
    random = np.random.default_rng(seed)
    up, down, weight = (random.normal(0, 0.5, shape) for shape in ((width, 2), (2, width), (3, WIDTH)))
    head = adapter.Head(["a", "b", "c"], weight, np.array([0.0, 1.0, 2.0]))
    adapter.write(path, {LAYER + adapter.UP: up, LAYER + adapter.DOWN: down}, {"kind": head})
    return up @ down, head


@pytest.fixture
def tiny(tmp_path, empty_cache):
    return Tiny(tmp_path / "tiny")


def test_the_adapter_is_merged_and_its_head_reads_the_vector(tiny, tmp_path):
    change, head = write_adapter(tmp_path / "a.safetensors")
    read = encoders.message_reader(f"{tiny.name}+{tmp_path}/a.safetensors").read("ten days")["kind"]

    def logits():
        vector = tiny.states("ten days").mean(axis=0)
        return pytest.approx(head.weight @ vector / np.linalg.norm(vector) + head.bias, abs=0.05)

    assert list(read) == head.classes
    assert list(read.values()) != logits()
    tiny.weights[f"{LAYER}.weight"] += change
    assert list(read.values()) == logits()


def test_the_cache_name_follows_the_adapters_content(tmp_path):
    name, folders = f"maker/model+{tmp_path}/a.safetensors", []
    for seed in (0, 1, 0):
        write_adapter(tmp_path / "a.safetensors", seed)
        folders.append(cache.converted_folder(name))
    assert folders[0] == folders[2]
    assert len({*folders, cache.converted_folder("maker/model")}) == 3


def test_a_missing_or_foreign_adapter_is_named(tiny, tmp_path):
    with pytest.raises(encoders.ModelUnavailable, match=r"gone\.safetensors cannot be read"):
        encoders.message_reader(f"{tiny.name}+gone.safetensors")
    write_adapter(tmp_path / "wide.safetensors", width=WIDTH + 1)
    with pytest.raises(encoders.UnsupportedModel, match=r"wide\.safetensors was trained on"):
        encoders.message_reader(f"{tiny.name}+{tmp_path}/wide.safetensors")


def test_the_shipped_adapters_stay_under_ten_megabytes():
    assert 0 < sum(file.stat().st_size for file in adapter.SHIPPED.iterdir()) < 10_000_000
