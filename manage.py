#!/usr/bin/env python3
"""The `hrassist` command for a checkout. It installs what is missing into .venv, and `test` runs pytest.

Until then only the standard library is there, and perhaps a Python that is too old to run the rest.
"""

import hashlib
import os
import platform
import re
import subprocess
import sys
import sysconfig
from importlib import metadata
from pathlib import Path

ROOT = Path(__file__).resolve().parent
PINS = ROOT / "requirements.txt"
VENV = ROOT / ".venv"
VENV_PYTHON = VENV / ("Scripts/python.exe" if os.name == "nt" else "bin/python")
# Which pins this script last installed, so that a changed requirements.txt or a broken-off install is noticed.
STAMP = VENV / "installed-pins"


def main() -> None:
    if obstacle := unsupported(sys.version_info[:2], platform.system(), sysconfig.get_platform(), platform.machine()):
        sys.exit(obstacle)
    testing = sys.argv[1:2] == ["test"]
    try:
        set_up(testing)
    except KeyboardInterrupt:
        sys.exit("Stopped by Ctrl-C; the same command carries on from here.")
    except OSError as error:
        sys.exit(f"Cannot set up {VENV}: {error.strerror}.")
    if testing:
        os.chdir(ROOT)
        become(sys.executable, "-m", "pytest", *sys.argv[2:])

    from hrassist import cli

    cli.main()


def unsupported(python: "tuple[int, int]", system: str, build: str, processor: str) -> str:
    """Why the pinned packages have no wheels for this Python, or nothing."""
    if not (3, 11) <= python <= (3, 14):
        return f"HR Assist needs Python 3.11 to 3.14, and this is {python[0]}.{python[1]}."
    if (system, processor) == ("Darwin", "x86_64"):
        return "On a Mac, HR Assist needs Apple silicon and a Python built for it: onnxruntime has no Intel build."
    if build == "win-arm64":
        return "On Windows for Arm, HR Assist needs the x64 build of Python: psycopg has no Arm build."
    return ""


def set_up(testing: bool) -> None:
    """Returns only in an interpreter that has the dependencies."""
    import tomllib

    project = tomllib.loads((ROOT / "pyproject.toml").read_text("utf-8"))["project"]
    wanted = project["dependencies"] + (project["optional-dependencies"]["dev"] if testing else [])
    in_venv = Path(sys.prefix).resolve() == VENV.resolve()
    if all(map(is_installed, wanted)) and not (in_venv and is_stale(testing)):
        return
    if in_venv:
        install(wanted, testing)
        become(sys.executable, *sys.argv)
    if not (VENV_PYTHON.exists() and (VENV / "pyvenv.cfg").exists()):
        print(f"Creating a Python environment in {VENV}.", file=sys.stderr)
        python("venv", "--without-pip", str(VENV), failure=f"Cannot create {VENV}; the lines above say why.")
    become(str(VENV_PYTHON), *sys.argv)


def is_installed(requirement: str) -> bool:
    name, _, marker = requirement.partition(";")
    try:
        metadata.distribution(re.split(r"[^\w.-]", name)[0])
    except metadata.PackageNotFoundError:
        # One with a marker may not be meant for this platform.
        return bool(marker)
    return True


def is_stale(testing: bool) -> bool:
    return STAMP.exists() and STAMP.read_text() not in (stamp(testing), stamp(testing=True))


def stamp(testing: bool) -> str:
    return f"{hashlib.sha256(PINS.read_bytes()).hexdigest()} {'dev' if testing else 'runtime'}\n"


def install(wanted: list[str], testing: bool) -> None:
    print("Installing the packages pinned in requirements.txt. This takes a few minutes, once.", file=sys.stderr)
    STAMP.write_text("unfinished\n")
    if not is_installed("pip"):
        # Its "Successfully installed" would look like the end of the wait.
        failure = "This Python has no pip; on Debian or Ubuntu, install python3-venv."
        python("ensurepip", failure=failure, quiet=True)
    options = ["--quiet", "--disable-pip-version-check", "--constraint", str(PINS)]
    # Compiling every module doubles the wait, and Python keeps those that it imports unless it is told not to.
    options += [] if sys.dont_write_bytecode else ["--no-compile"]
    python("pip", "install", *options, *wanted, failure="Installing the packages failed; the lines above say why.")
    if missing := [requirement for requirement in wanted if not is_installed(requirement)]:
        sys.exit(f"pip did not put {missing[0]} into {VENV}; check its configuration for another target.")
    STAMP.write_text(stamp(testing))


def python(*module: str, failure: str, quiet: bool = False) -> None:
    # Standard output is kept for the command's results.
    if subprocess.call([sys.executable, "-m", *module], stdout=subprocess.DEVNULL if quiet else sys.stderr):
        sys.exit(failure)


def become(*command: str) -> None:
    if os.name == "nt":
        # There, exec returns to the shell while the new process is still running.
        sys.exit(subprocess.call(command))
    os.execv(command[0], command)


if __name__ == "__main__":
    main()
