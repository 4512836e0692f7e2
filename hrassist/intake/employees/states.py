"""Work out from a file's status words and leaving dates who is active, on leave or gone."""

from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

from django.utils import timezone

from hrassist.access import lifecycle
from hrassist.employees.models import Employee, StatusWord
from hrassist.employees.status_words import OWN_WORDS, Meanings, is_about_activity, is_employment_type, key_of
from hrassist.files.tables.cells import quoted
from hrassist.files.tables.notices import counted

State = Employee.State
Values = dict[str, Any]

MAX_WORDS = 200
# Databases write "no end" as a date such as 1900-01-01 or 9999-12-31.
_REAL_YEARS = range(1901, 2200)


@dataclass
class Movements:
    """What a file does to people's states. The keys are employee ids."""

    # Whether `status` comes from the column that it came from last time.
    same_status_column: bool = True
    changed: dict[str, str] = field(default_factory=dict)  # the new state of someone already stored
    leavers: dict[str, str] = field(default_factory=dict)  # why each goes, now or on a later day
    contradicted: list[str] = field(default_factory=list)  # called active, though their leaving date has passed
    words: Counter[str] = field(default_factory=Counter)
    meanings: Meanings = field(default_factory=Meanings)

    def __post_init__(self) -> None:
        self._today = timezone.localdate()

    def settle(self, employee_id: str, given: Mapping[str, Any], before: Values | None, after: Values) -> None:
        """Put the status word and the state into `after`, which is `before` with the row's `given` values."""
        stated = after.pop("hrassist_state", "")
        rehired = after.pop("rehire_date", None)
        after["activity"] = word = self._word(given, before or {})
        if after["leaving_date"] and after["leaving_date"].year not in _REAL_YEARS:
            after["leaving_date"] = None
        if rehired and after["leaving_date"] and after["leaving_date"] < rehired <= self._today:
            after["leaving_date"] = None
        previous = after["state"]
        today = lifecycle.today_in(after["time_zone"]) if after["leaving_date"] else self._today
        if before and lifecycle.has_left_by(today, before["leaving_date"], before["hire_date"]):
            is_back = word != before["activity"] and self.meanings[word] in (State.ACTIVE, State.ON_LEAVE)
            if is_back and "leaving_date" not in given:
                after["leaving_date"] = None
            if not word and not before["activity"]:
                # Only the date made them a leaver, so they are back if it no longer holds.
                previous = State.ACTIVE.value
        after["state"] = state = lifecycle.decide(
            stated if stated in State.values else previous,
            word,
            after["leaving_date"],
            after["hire_date"],
            self.meanings,
            today,
        )
        if state == State.LEFT and is_about_activity(word) and self.meanings[word] == State.ACTIVE:
            self.contradicted.append(quoted(employee_id))
        if state == State.LEFT and before and not (after["manager"] or after["unlinked_manager"]):
            # HR systems clear a leaver's manager, whose team's past spending still includes them.
            after["manager"] = before["manager"]
        if word and word not in OWN_WORDS:
            self.words[word] += 1
        if before and state != before["state"]:
            self.changed[employee_id] = state
        if before and before["state"] != State.LEFT:
            day = after["leaving_date"]
            if state == State.LEFT or (day and day >= today and day != before["leaving_date"]):
                self.leavers[employee_id] = ", ".join(filter(None, [word, day and f"leaving date {day}"])) or state

    def _word(self, given: Mapping[str, Any], before: Values) -> str:
        """The word that says whether the person works here. Without a column of its own, it may be in `status`."""
        stored, status = str(before.get("activity", "")), str(given.get("status", ""))
        if "activity" in given:
            word = str(given["activity"])
            if self.meanings[status] == State.LEFT and self.meanings[word] != State.LEFT:
                return status
            return word or (stored if stored in OWN_WORDS else "")
        if not status:
            return stored
        if stored and stored == before["status"] and self.same_status_column:
            return status
        # An employment type says nothing against a word that came from another column.
        if is_employment_type(status) or (stored and not self.meanings[status] and not is_about_activity(status)):
            return stored
        return status

    def notices(self) -> list[str]:
        if len(self.words) > MAX_WORDS:
            return [f"The file has more than {MAX_WORDS} different statuses; only the commonest can be mapped."]
        unclear = [f"{quoted(word)} for {count:,}" for word, count in self.words.items() if not self.meanings[word]]
        kinds = {
            "Unclear statuses, which change nobody's access until HR maps them under Status words": unclear,
            "People with an active status who count as left, because their leaving date has passed": self.contradicted,
        }
        return [f"{counted(kind, examples)}." for kind, examples in kinds.items() if examples]

    def save_words(self) -> None:
        words = [
            StatusWord(key=key_of(word), word=word, state=self.meanings[word])
            for word, _ in self.words.most_common(MAX_WORDS)
        ]
        StatusWord.objects.bulk_create(words, ignore_conflicts=True)
