"""What a person types in a checkout, with nothing installed but the packages."""

import re
import subprocess
import sys
import tomllib

import pytest

import manage
from tests.load import recording


@pytest.mark.parametrize(
    ("machine", "words"),
    [
        (((3, 10), "Linux", "linux-x86_64", "x86_64"), "3.11 to 3.14, and this is 3.10"),
        (((3, 15), "Linux", "linux-x86_64", "x86_64"), "3.11 to 3.14, and this is 3.15"),
        (((3, 12), "Darwin", "macosx-10.9-universal2", "x86_64"), "Apple silicon"),
        (((3, 12), "Windows", "win-arm64", "ARM64"), "x64 build"),
    ],
)
def test_a_python_without_wheels_is_told_what_would_do(machine, words):
    assert words in manage.unsupported(*machine)


@pytest.mark.parametrize(
    "machine",
    [
        ((3, 11), "Linux", "linux-aarch64", "aarch64"),
        ((3, 14), "Darwin", "macosx-10.9-universal2", "arm64"),
        ((3, 13), "Windows", "win-amd64", "ARM64"),
    ],
)
def test_a_python_with_wheels_is_let_through(machine):
    assert manage.unsupported(*machine) == ""


def test_the_package_has_the_newest_version_in_the_changelog():
    """pip leaves an installation alone when a wheel has the version that is already there."""
    project = tomllib.loads((manage.ROOT / "pyproject.toml").read_text())["project"]
    headings = re.findall(r"^## (.+)", (manage.ROOT / "CHANGELOG.md").read_text(), re.MULTILINE)
    assert headings[0] == project["version"]


def test_installing_shows_no_success_of_pip_itself(tmp_path, monkeypatch, capfd):
    (tmp_path / "ensurepip.py").write_text("print('Successfully installed pip')")
    (tmp_path / "pip.py").write_text("print('A warning from pip')")
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(manage, "STAMP", tmp_path / "installed-pins")
    monkeypatch.setattr(manage, "is_installed", lambda requirement: requirement != "pip")
    manage.install(["django"], testing=False)
    shown = capfd.readouterr()
    assert (shown.out, shown.err.splitlines()[1:]) == ("", ["A warning from pip"])


def test_the_load_tests_start_the_product_from_another_folder(tmp_path, monkeypatch):
    monkeypatch.setenv("LOAD_ENCODER_CALLS", str(notes := tmp_path / "calls"))
    monkeypatch.delenv("PYTHONPATH", raising=False)
    notes.touch()
    started = subprocess.run([*recording.COMMAND, "--version"], cwd=tmp_path, capture_output=True, text=True)
    assert (started.returncode, started.stderr) == (0, "")


def test_every_module_that_the_docs_say_to_run_loads():
    text = "".join(page.read_text() for page in [manage.ROOT / "README.md", *(manage.ROOT / "docs").rglob("*.md")])
    names = set(re.findall(r"python3? -m ((?:tests|hrassist)(?:\.\w+)+)", text))
    modules = [f"{name}.__main__" if (manage.ROOT / name.replace(".", "/")).is_dir() else name for name in names]
    assert len(modules) > 5
    # In a process of their own, since benchmarks set Django up as they load.
    code = f"import {', '.join(sorted(modules))}"
    loaded = subprocess.run([sys.executable, "-c", code], cwd=manage.ROOT, capture_output=True, text=True)
    assert loaded.returncode == 0, loaded.stderr
