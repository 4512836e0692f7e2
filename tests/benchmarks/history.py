"""Fills a data folder, or the database at DATABASE_URL, with a year of invented conversations. Never use a real one.

The company's own employees ask the questions; if it has fewer than --users, more are invented.
"""

import argparse
import json
import os
import random
import time
from collections import defaultdict
from datetime import UTC, datetime, timedelta
from pathlib import Path

import django

from tests.benchmarks import history_text as text

DAYS = 365
STEPS_PER_BATCH = 50_000
OUTCOMES = {"answered": 780, "not_found": 100, "clarify": 45, "denied": 25, "declined": 25, "escalated": 15, "": 10}
MEMO = '{"memo": {}}'


def insert(model, rows):
    """Straight into the table. Columns that the rows leave out get the model's defaults."""
    from django.db import connection
    from django.db.models.expressions import DatabaseDefault

    if not rows:
        return
    blank, defaults = model(), {}
    for field in model._meta.concrete_fields:
        if field.column in rows[0] or field.primary_key or field.generated:
            continue
        if not isinstance(value := field.pre_save(blank, True), DatabaseDefault):
            defaults[field.column] = field.get_db_prep_save(value, connection)
    columns = [f'"{column}"' for column in (*rows[0], *defaults)]
    table = f"{model._meta.db_table} ({', '.join(columns)})"
    values = ((*row.values(), *defaults.values()) for row in rows)
    with connection.cursor() as cursor:
        if connection.vendor == "sqlite":
            cursor.executemany(f"INSERT INTO {table} VALUES ({', '.join(['%s'] * len(columns))})", values)
            return
        with cursor.cursor.copy(f"COPY {table} FROM STDIN") as copy:
            for row in values:
                copy.write_row(row)


def askers(count, rng):
    """The id and name of each account that asks."""
    from hrassist.accounts.models import User
    from hrassist.employees.models import Employee
    from hrassist.system import generations

    def word():
        return "".join(rng.choices(text.SYLLABLES, k=3)).title()

    Employee.objects.bulk_create(
        Employee(
            employee_id=f"HISTORY{number}",
            name=f"{word()} {word()}",
            unit=rng.choice(text.UNITS),
            location=rng.choice(text.LOCATIONS),
        )
        for number in range(Employee.objects.count(), count)
    )
    employees = list(Employee.objects.exclude(state="left").order_by("pk")[:count])
    new = [employee for employee in employees if not employee.user_id]
    users = [User(username=employee.employee_id, name=employee.name, password="!") for employee in new]
    for employee, user in zip(new, User.objects.bulk_create(users), strict=True):
        employee.user = user
    Employee.objects.bulk_update(new, ["user"], batch_size=200)
    generations.advance(generations.EMPLOYEES)
    return [(employee.user_id, employee.name) for employee in employees]


class History:
    def __init__(self, users, rng):
        from django.db import connection
        from django.db.models import Max

        from hrassist.system.audit.models import AuditEntry

        self.users, self.rng, self.rows = users, rng, defaultdict(list)
        self.zone = "" if connection.vendor == "sqlite" else "+00:00"
        self.last_entry = AuditEntry.objects.aggregate(last=Max("pk"))["last"] or 0
        self.steps = self.runs = 0

    def stamp(self, moment):
        return f"{moment}{self.zone}"

    def new_id(self):
        return f"{self.rng.getrandbits(128):032x}"

    def conversation(self, moment):
        rng, key = self.rng, self.new_id()
        # Some people ask far more than others.
        user = self.users[int(len(self.users) * rng.random() ** 1.7)]
        started, turns = moment, []
        if rng.random() < 0.2:
            self.entry("account.signed_in", user, moment, subject=f"accounts.user:{user[0]}")
        for _ in range(rng.choice([1, 1, 1, 2, 2, 4])):
            turns.append(self.run(key, user, moment))
            last, moment = moment, moment + timedelta(seconds=rng.uniform(30, 120))
        is_personal = any(turn["outcome"] == "escalated" for turn in turns)
        self.rows["agents.Conversation"].append(
            {
                "id": key,
                "user_id": user[0],
                "title": turns[0]["text"][:80],
                "created_at": self.stamp(started),
                "updated_at": self.stamp(last),
                "is_confidential": is_personal and rng.random() < 0.6,
            }
        )
        if turns[-1]["outcome"] in ("not_found", "escalated") and rng.random() < 0.08:
            self.case(key, last)

    def case(self, conversation, moment):
        from agents.oversight.cases.models import REFERENCE_CHARACTERS

        number, base = int(conversation, 16), len(REFERENCE_CHARACTERS)
        reference = "HR-" + "".join(REFERENCE_CHARACTERS[number // base**place % base] for place in range(6))
        is_recent = datetime.now(UTC).replace(tzinfo=None) - moment < timedelta(days=5)
        self.rows["cases.Case"].append(
            {
                "reference": reference,
                "conversation_id": conversation,
                "status": "open" if is_recent else "closed",
                "due_on": str(moment.date() + timedelta(days=3)),
                "key": conversation,
                "created_at": self.stamp(moment),
            }
        )

    def run(self, conversation, user, moment):
        rng, key = self.rng, self.new_id()
        [agent] = rng.choices(list(text.AGENTS), [share for share, _tool in text.AGENTS.values()])
        [outcome] = rng.choices(list(OUTCOMES), list(OUTCOMES.values()))
        document = rng.choice(list(text.DOCUMENTS))
        subject = rng.choice(text.SUBJECTS.get(agent) or text.DOCUMENTS[document])
        if outcome == "not_found" and agent == "policy":
            subject = rng.choice(text.UNWRITTEN)
        question = rng.choice(text.OPENINGS) + rng.choice(text.FRAMES).format(subject) + rng.choice(text.CLOSINGS)
        answer, citations = text.REPLIES.get(outcome, "Here is what I found about {}.").format(subject), []
        if outcome == "answered" and agent in ("policy", "calculator", "eligibility"):
            quote = f"Ask about {subject} at least {rng.randint(2, 30)} days ahead."
            cited = {"document": document, "section": subject.capitalize(), "quote": quote, "passage": quote}
            answer, citations = f"{quote} [1]", [{**cited, "url": "", "chunk_id": 0, "note": ""}]
        [reasoner] = rng.choices(["model", "builtin", "fallback"], [58, 40, 2])
        result = {"outcome": outcome or "not_found", "reply": answer, "citations": citations}
        steps, finished = self.plan(agent, outcome, subject, result), moment
        for number, step in enumerate(steps, 1):
            finished = self.step(key, number, step, finished, by_model=reasoner == "model" and number > 1)
        if agent == "records" and outcome == "denied":
            self.entry("access.refused", user, moment, run=key, data="pay")
        elif agent == "records" and rng.random() < 0.8:
            self.entry("records.read", user, moment, run=key, data="leave", people=rng.randint(1, 8))
        down, up = (0.025, 0.13) if outcome == "answered" else (0.12, 0.02)
        row = {
            "id": key,
            "conversation_id": conversation,
            "text": question,
            "status": "done" if outcome else "failed",
            "outcome": outcome,
            "reasoner": reasoner,
            "answer": answer,
            "citations": json.dumps(citations),
            "feedback": rng.choices(["down", "up", ""], [down, up, 1 - down - up])[0],
            "created_at": self.stamp(moment),
            "finished_at": self.stamp(finished),
            "steps_done": len(steps),
        }
        self.rows["agents.Run"].append(row)
        self.runs += 1
        return row

    def plan(self, agent, outcome, subject, result):
        """Each step as its agent, thought, action, input, observation and data."""
        rng, data = self.rng, json.dumps({"memo": {}, "result": result})
        asked, ending = json.dumps({"question": subject}), json.dumps({"outcome": outcome})
        steps = [("screen", "I check whether this needs a person.", "screen", "{}", "Screened.", MEMO)]
        if outcome != "escalated":
            steps.append(("supervisor", "I work out what is asked.", "plan", "{}", f"One part, for {agent}.", MEMO))
            call = (agent, f"I look up {subject}.", text.AGENTS[agent][1], asked, result["reply"], data)
            steps += [call] * rng.choice([1, 1, 2, 2, 3, 3])
        if outcome and rng.random() < 0.03:
            problems = json.dumps({"memo": {}, "draft": "It is 99 days.", "problems": ["99 is in no observation"]})
            steps.append(("validator", "I can answer.", "answer", ending, "Rejected: an untraced figure.", problems))
        if outcome:
            steps.append(("validator", "I can answer.", "answer", ending, "Checked: everything traces.", MEMO))
        return steps

    def step(self, run, number, step, moment, *, by_model):
        rng = self.rng
        ms = int(rng.lognormvariate(6.3 if by_model else 4.4, 0.7))
        sent, received = (900 + int(rng.random() * 1500), 20 + int(rng.random() * 140)) if by_model else (0, 0)
        moment += timedelta(milliseconds=ms)
        self.rows["agents.Step"].append(
            {
                "run_id": run,
                "number": number,
                **dict(zip(("agent", "thought", "action", "action_input", "observation", "data"), step, strict=True)),
                "ms": ms,
                "model_calls": int(by_model),
                "input_tokens": sent,
                "output_tokens": received,
                "model_ms": ms if by_model else 0,
                "cost": f"{(sent * 0.4 + received * 1.6) / 1e6:.8f}",
                "currency": "USD" if by_model else "",
                "created_at": self.stamp(moment),
            }
        )
        self.steps += 1
        return moment

    def entry(self, event, user, moment, *, subject="", run=None, **more):
        from hrassist.system.audit.services import digest

        self.last_entry += 1
        salt, details = self.new_id(), {"actor": user[1], **more}
        self.rows["audit.AuditEntry"].append(
            {
                "id": self.last_entry,
                "at": self.stamp(moment),
                "event": event,
                "actor_id": user[0],
                "subject": subject,
                "run_id": run,
                "digest": digest(salt, details),
            }
        )
        content = {"entry_id": self.last_entry, "salt": salt, "details": json.dumps(details)}
        self.rows["audit.AuditContent"].append(content)

    def flush(self):
        from django.apps import apps
        from django.db import transaction

        with transaction.atomic():
            for label, rows in self.rows.items():
                insert(apps.get_model(label), rows)
        self.rows.clear()


def fill(steps, users=3000, seed=0):
    """Store about this many steps, oldest first, with quiet weekends and use that grows through the year."""
    from django.core.management.color import no_style
    from django.db import connection, transaction

    from agents.models import Run
    from hrassist.system.audit.models import AuditEntry

    # The count makes a second filling draw other ids.
    rng = random.Random(f"{seed}:{Run.objects.count()}")
    with transaction.atomic():
        history = History(askers(users, rng), rng)
    latest = datetime.now(UTC).replace(tzinfo=None) - timedelta(minutes=15)
    starts = [latest - timedelta(days=back, hours=9) for back in reversed(range(DAYS))]
    weights = [
        (0.4 + index / DAYS) * (0.15 if start.weekday() > 4 else 1) * rng.uniform(0.8, 1.2)
        for index, start in enumerate(starts)
    ]
    due = 0
    for start, weight in zip(starts, weights, strict=True):
        share = steps * weight / sum(weights)
        due += share
        while history.steps < due:
            history.conversation(start + timedelta(hours=9 * max(0, 1 - (due - history.steps) / share)))
        if len(history.rows["agents.Step"]) >= STEPS_PER_BATCH:
            history.flush()
    history.flush()
    with connection.cursor() as cursor:
        for statement in connection.ops.sequence_reset_sql(no_style(), [AuditEntry]):
            cursor.execute(statement)
        # As its own background worker soon would. SQLite has none, so it is left as an installation finds it.
        if connection.vendor == "postgresql":
            cursor.execute("ANALYZE")
    return history


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data_dir", type=Path)
    parser.add_argument("--steps", type=int, default=1_000_000)
    parser.add_argument("--users", type=int, default=3000)
    parser.add_argument("--seed", type=int, default=0)
    options = parser.parse_args()
    if options.steps < 1 or options.users < 1:
        parser.error("There must be at least 1 step and 1 user.")
    os.environ.update(HRASSIST_DATA_DIR=str(options.data_dir), DJANGO_SETTINGS_MODULE="hrassist.settings")
    django.setup()
    from django.core.management import call_command
    from django.db import connection

    call_command("migrate", verbosity=0)
    if connection.vendor == "sqlite":
        connection.cursor().execute("PRAGMA synchronous=OFF").execute("PRAGMA cache_size=-500000")
    started, cpu = time.perf_counter(), time.process_time()
    history = fill(options.steps, options.users, options.seed)
    print(
        f"{history.steps:,} steps in {history.runs:,} runs, "
        f"in {time.perf_counter() - started:.0f} s ({time.process_time() - cpu:.0f} s of CPU)."
    )


if __name__ == "__main__":
    main()
