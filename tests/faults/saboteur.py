"""The `hrassist` command with faults wired in from outside. A file in the working folder sets each one off, once."""

import json
import os
import signal
import sys
import time
from pathlib import Path

POISON = "nightshade"
DELIVER_TWICE, DIE_BEFORE_COMMIT, DIE_AFTER_COMMIT = "deliver-twice", "die-before-commit", "die-after-commit"
STALL_BEFORE_COMMIT = "stall-before-commit"
TOKENS = "tokens.json"
STAFF = """employee_id,name,email,manager_id,annual_leave_days
F1,Ilse Varga,ilse@example.com,,30
F2,Bram Okonkwo,bram@example.com,F1,30
F3,Yuna Castellan,yuna@example.com,F1,30
"""


def is_set_off(name):
    try:
        Path(name).unlink()
    except FileNotFoundError:
        return False
    return True


def die():
    os.kill(os.getpid(), signal.SIGKILL)


def wire():
    from celery import Task
    from django.db import transaction

    from agents.loop import director, moves

    next_move, store, apply_async = director.next_move, moves.Move.store, Task.apply_async

    def poisoned_move(pad):
        if POISON in pad.run.text and pad.steps:
            # Long enough for the steps that were queued with it to begin.
            time.sleep(0.7)
            os._exit(70)
        return next_move(pad)

    def interrupted_store(move):
        store(move)
        if move.step.run.text == "yes" and move.ending:
            if is_set_off(DIE_BEFORE_COMMIT):
                die()
            if is_set_off(DIE_AFTER_COMMIT):
                transaction.on_commit(die)
            if is_set_off(STALL_BEFORE_COMMIT):
                time.sleep(2)

    def doubled_delivery(task, *arguments, **options):
        if Path(DELIVER_TWICE).exists() and task.name.startswith("agents.tasks."):
            apply_async(task, *arguments, **options)
            with Path(DELIVER_TWICE).open("a") as tally:
                tally.write(".")
        return apply_async(task, *arguments, **options)

    director.next_move, moves.Move.store, Task.apply_async = poisoned_move, interrupted_store, doubled_delivery


def seed():
    """Done in the first process, which saves starting two more."""
    from django.core.management import call_command

    from hrassist.access.logins import services
    from hrassist.employees.models import Employee
    from hrassist.system.running import database

    database.prepare()
    Path("staff.csv").write_text(STAFF)
    call_command("import_employees", "staff.csv")
    people = Employee.objects.all()
    tokens = {one.employee_id: services.create_token(services.account_for(one), actor=None) for one in people}
    Path(TOKENS).write_text(json.dumps(tokens))


if __name__ == "__main__":
    # Without cached bytecode, most of every restart goes on compiling the libraries again.
    sys.dont_write_bytecode = False
    import django
    from django.conf import settings

    from hrassist import cli

    os.environ["DJANGO_SETTINGS_MODULE"] = "hrassist.settings"
    django.setup()
    # There are no policies and a model answers, so the other encoders would only slow every start.
    settings.WARM_UP = ["agents.oversight.sensitive.recognition.warm_up"]
    if not Path(TOKENS).exists():
        seed()
    wire()
    cli.main()
