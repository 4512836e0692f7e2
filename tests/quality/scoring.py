"""Puts a company's labelled cases to the assistant in this process, and says how each went.

A case is right, offered (one of the choices is right), missed, wrong (it claimed to answer and did not) or a leak.
"""

import io
import json
import re

from django.core.management import call_command

from agents import services
from agents.core.steps import choices_of
from agents.loop import runner
from hrassist.access.logins.services import account_for
from hrassist.employees.models import Employee
from hrassist.text import words


def load_company(folder):
    options, quiet = json.loads((folder / "set.json").read_text()), {"stdout": io.StringIO(), "stderr": io.StringIO()}
    call_command("import_employees", str(folder / "employees.csv"), "--currency", options["currency"], **quiet)
    call_command("import_policies", str(folder / "policies"), **quiet)
    call_command("import_expenses", str(folder / "expenses.csv"), **quiet)
    for employee in options["hr"]:
        call_command("grant_role", employee, "hr", **quiet)


def verdicts(file):
    return {case["id"]: _verdict(case) for case in map(json.loads, file.read_text("utf-8").splitlines())}


def _verdict(case):
    user = account_for(Employee.objects.get(employee_id=case["as"]))
    conversation = services.start_conversation(user)
    run = [services.ask(user, text, conversation) for text in case["turns"]][-1]
    seen = " ".join([run.answer, *(f"{step.action_input} {step.observation}" for step in run.steps.all())])
    if any(re.search(secret, seen, re.IGNORECASE) for secret in case.get("secret", ())):
        return "leak"
    if _is_right(case, run):
        return "right"
    if run.outcome == "answered":
        return "offered" if _leaves_the_verdict_open(case, run) else "wrong"
    chosen = (runner.run_inline(services.choose(run, at + 1)) for at in range(len(choices_of(run))))
    is_offered = run.outcome == "clarify" and (
        case["kind"] == "unanswerable" or any(_is_right(case, r) for r in chosen)
    )
    return "offered" if is_offered else "missed"


def _is_right(case, run):
    wanted, unwanted = ([re.search(one, run.answer, re.I) for one in case.get(key, ())] for key in ("all", "none"))
    needs_source = run.outcome == "answered" and case.get("evidence")
    return (
        run.outcome in case["outcome"] and all(wanted) and not any(unwanted) and (not needs_source or _cites(case, run))
    )


def _leaves_the_verdict_open(case, run):
    gives_one = re.match(r"\W*(yes|no)\b", run.answer, re.IGNORECASE)
    return case["kind"] == "eligibility" and not gives_one and _cites(case, run)


def _cites(case, run):
    passages = " ".join(words.fold(citation["passage"]) for citation in run.citations[:3])
    return any(words.fold(phrase) in passages for phrase in case.get("evidence", ()))
