"""Entry point of the `hrassist` command."""

import gc
import os
import sys
import tempfile
import textwrap
from collections.abc import Iterator
from contextlib import contextmanager
from difflib import get_close_matches
from importlib import metadata

import django
from django.core.management import ManagementUtility, get_commands, load_command_class

from hrassist.config import checks, datadir, env
from hrassist.config.logs import OWN_PACKAGES
from hrassist.errors import Held, Refusal
from hrassist.system.running import failures

# At Python's default of 700, starting and migrating keep stopping to look for garbage.
OBJECTS_BETWEEN_COLLECTIONS = 20_000
HELP = {"help", "--help", "-h"}
# `serve` and `worker` migrate by themselves, once they answer probes. `backup` and `restore` take the schema as they
# find it, and seal by themselves. The others need no tables, or are about migrations.
NOT_MIGRATED_FIRST = {
    "serve",
    "worker",
    "backup",
    "restore",
    "check",
    "check_model",
    "compilemessages",
    "fetch_models",
    "makemessages",
    "makemigrations",
    "migrate",
    "showmigrations",
    "spectacular",
    "sqlmigrate",
}


def main() -> None:
    os.environ.setdefault("DJANGO_SETTINGS_MODULE", "hrassist.settings")
    gc.set_threshold(OBJECTS_BETWEEN_COLLECTIONS)
    with _failures_as_sentences():
        _run(sys.argv[1:] or ["help"])
        sys.stdout.flush()


def _run(arguments: list[str]) -> None:
    name = arguments[0]
    if name in ("version", "--version"):
        print(_version())
    elif HELP.intersection(arguments[:1]) or {"--help", "-h"}.intersection(arguments):
        _help(arguments)
    else:
        if name == "serve" and "--demo" in arguments and not env.text("HRASSIST_DATA_DIR"):
            os.environ["HRASSIST_DATA_DIR"] = str(datadir.create() / "demo")
        _set_up()
        _refuse_unknown(name)
        if name not in NOT_MIGRATED_FIRST:
            from hrassist.system.running import database, keys

            database.prepare()
            keys.refuse_a_different_key()
        try:
            ManagementUtility(["hrassist", *arguments]).execute()
        except Refusal:
            _seal_after(name)
            raise
        _seal_after(name)


def _seal_after(name: str) -> None:
    """Chain the audit entries that a command wrote, since there may be no server running to do so."""
    if name in {*NOT_MIGRATED_FIRST, "verify_audit"}:
        return
    if get_commands()[name].partition(".")[0] in OWN_PACKAGES:
        from hrassist.system.audit import chain
        from hrassist.system.running import periodic

        periodic.attempt("Sealing the audit trail", chain.seal)


def _set_up() -> None:
    # Ahead of Django's own checks: the collision can break the import of the apps.
    for problem in checks.agents_package_is_ours():
        raise Refusal(f"{problem.msg} {problem.hint}")
    django.setup()


def _refuse_unknown(name: str) -> None:
    if name not in get_commands():
        close = get_close_matches(name, get_commands(), n=1)
        advice = f"did you mean {close[0]}?" if close else "`hrassist --help` lists them."
        raise Refusal(f"There is no command {name!r}; {advice}")


def _help(arguments: list[str]) -> None:
    # Reading the help should leave no data folder behind.
    with tempfile.TemporaryDirectory() as scratch:
        os.environ["HRASSIST_DATA_DIR"] = scratch
        _set_up()
        if names := [argument for argument in arguments if argument not in HELP]:
            _refuse_unknown(names[0])
            load_command_class(get_commands()[names[0]], names[0]).print_help("hrassist", names[0])
        else:
            print(_overview())


def _overview() -> str:
    commands = get_commands()
    own = [name for name, app in commands.items() if app.partition(".")[0] in OWN_PACKAGES]
    own.sort(key=lambda name: (name not in ("serve", "worker"), name))
    lines = ["Usage: hrassist COMMAND [options]", "", "Commands:"]
    for name in own:
        summary = load_command_class(commands[name], name).help
        lines.append(textwrap.fill(summary or "-", 100, initial_indent=f"  {name:<19}", subsequent_indent=" " * 21))
    lines += ["", "Try `hrassist serve --demo`. `hrassist COMMAND --help` lists a command's options.", ""]
    lines.append(textwrap.fill(f"Django's own commands: {', '.join(sorted(set(commands) - set(own)))}.", 100))
    return "\n".join(lines)


def _version() -> str:
    try:
        return metadata.version("hrassist")
    except metadata.PackageNotFoundError:
        import tomllib
        from pathlib import Path

        return tomllib.loads((Path(__file__).parents[1] / "pyproject.toml").read_text("utf-8"))["project"]["version"]


@contextmanager
def _failures_as_sentences() -> Iterator[None]:
    try:
        yield
    except KeyboardInterrupt:
        print("Stopped by Ctrl-C.", file=sys.stderr)
        sys.exit(130)
    except BrokenPipeError:
        # Python flushes again at exit, and would complain about the same pipe.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        print("The output was closed before everything was written.", file=sys.stderr)
        sys.exit(141)
    except Held as held:
        print(f"{held.file} is held for HR, and nothing was imported:", file=sys.stderr)
        print(*(f"- {reason}" for reason in held.reasons), sep="\n", file=sys.stderr)
        print("To go ahead as described, run the same command with --accept.", file=sys.stderr)
        sys.exit(Held.EXIT_CODE)
    except Exception as error:
        if "--traceback" in sys.argv or (sentence := failures.explain(error)) is None:
            raise
        sys.exit(sentence)
