import io
import json
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from django.core.management import call_command

from hrassist import settings as defaults
from hrassist.ml import encoders
from hrassist.ml.encoders import cache
from tests.processes import closed_port, installation


def fetch_models(*arguments):
    call_command("fetch_models", *arguments, stdout=(output := io.StringIO()))
    return output.getvalue()


@pytest.fixture
def watched(tmp_path):
    """The environment of a process under the guard. Every server that it is told of is a closed port of ours."""
    shutil.copy(Path(__file__).with_name("network_guard.py"), tmp_path / "sitecustomize.py")
    with closed_port() as port:
        yield {
            "PYTHONPATH": str(tmp_path),
            "NETWORK_LOG": str(tmp_path / "network.log"),
            **dict.fromkeys(["HF_ENDPOINT", "OPENAI_BASE_URL", "AZURE_OPENAI_ENDPOINT"], f"http://127.0.0.1:{port}"),
        }


def seen(watched):
    return set(Path(watched["NETWORK_LOG"]).read_text().splitlines())


def test_the_guard_notes_loopback_and_refuses_the_rest(watched):
    # The second is only the event that a connection would raise; no socket is behind it.
    script = """
import socket, sys
with socket.create_server(("127.0.0.1", 0)) as own:
    socket.socket().connect(own.getsockname())
sys.audit("socket.connect", None, ("elsewhere.invalid", 443))
"""
    ended = subprocess.run([sys.executable, "-c", script], env=watched, capture_output=True, text=True, timeout=60)

    assert "PermissionError" in ended.stderr
    assert seen(watched) == {"watching", "socket.connect 127.0.0.1", "socket.connect elsewhere.invalid"}


def test_on_carried_models_importing_asking_and_serving_open_no_connection_whatever_keys_are_set(watched, tmp_path):
    fetch_models("--english-only", "--to", tmp_path / "carried")
    (tmp_path / "staff.csv").write_text("id,name\nR1,Ottilie Brandvold\n")
    (tmp_path / "lockers.md").write_text("# Lockers\n\nA lost locker key costs 14 euros to replace.\n")
    environment = {
        **watched,
        **dict.fromkeys(["HF_HOME", "HF_HUB_CACHE", "HF_ASSETS_CACHE"], str(tmp_path / "empty")),
        **dict.fromkeys(["OPENAI_API_KEY", "AZURE_OPENAI_API_KEY"], "left-over"),
        "HRASSIST_MODELS_DIR": str(tmp_path / "carried"),
        "ORT_DISABLE_TELEMETRY": "0",
    }
    with installation(DATABASE_URL="", REDIS_URL="", **environment) as site:
        assert site.run("import_employees", tmp_path / "staff.csv").returncode == 0
        assert site.run("import_policies", tmp_path / "lockers.md").returncode == 0
        asked = site.run("ask", "--as", "R1", "How much does a lost locker key cost to replace?", "--json")
        site.serve()
        assert site.health() == 200

    assert "14 euros" in json.loads(asked.stdout)["answer"]
    assert asked.stderr == ""
    assert seen(watched) == {"watching", "onnxruntime with ORT_DISABLE_TELEMETRY=1"}


def test_offline_a_missing_model_is_reported_without_asking_the_hub(watched, tmp_path, monkeypatch):
    for name, value in {**watched, "HRASSIST_OFFLINE": "true", "HRASSIST_MODELS_DIR": str(tmp_path / "none")}.items():
        monkeypatch.setenv(name, value)
    monkeypatch.setenv("HF_HUB_CACHE", str(tmp_path / "empty"))
    monkeypatch.setattr(sys, "path", [watched["PYTHONPATH"], *sys.path])

    with pytest.raises(encoders.ModelUnavailable, match="HRASSIST_OFFLINE forbids"):
        fetch_models()
    assert seen(watched) == {"watching"}


def test_every_local_model_in_the_settings_is_fetched(settings, monkeypatch, tmp_path):
    fetched = []
    monkeypatch.setattr(cache, "prepare", lambda name: fetched.append(name) or tmp_path)
    settings.EMBEDDING_MODEL = "openai:remote"

    fetch_models()

    named = {getattr(settings, name) for name in dir(defaults) if name.endswith(("_MODEL", "_ENCODER"))}
    assert sorted(fetched) == sorted(name for name in named if "/" in name)


def test_each_carried_model_states_its_licence(settings, monkeypatch, tmp_path):
    def prepare(name):
        (folder := tmp_path / "converted" / name.replace("/", "-")).mkdir(parents=True)
        return folder

    monkeypatch.setattr(cache, "prepare", prepare)
    said = fetch_models("--to", tmp_path / "carried")
    notices = {path.parent.name: path.read_text() for path in tmp_path.glob("carried/*/*/LICENCE.txt")}
    assert "Apache-2.0" in said
    assert len(notices) == 7 and all("Licence: Apache-2.0" in notice for notice in notices.values())
