"""Takes names, pay figures, private fields and colleagues' figures out of text before it reaches a reviewer's page."""

import re
import unicodedata
from collections.abc import Iterable
from functools import cached_property
from typing import Any
from uuid import UUID

from django.utils.translation import gettext as _

from agents.models import Run, Step
from agents.oversight.review import colleagues, private
from hrassist.accounts.models import User
from hrassist.system.audit.models import AuditEntry
from hrassist.text import calendar_names
from hrassist.text.words import LETTERS, unaccented

HIDDEN = "•••"
FIGURE = re.compile(r"\d+(?:(?:\\?[.,'’]|[ \u00a0\u202f](?=\d{3}\b))\d+)*")
TOKEN = re.compile(rf"(?P<mark>\[[1-9]\d?\])|(?P<figure>{FIGURE.pattern})|(?P<slash>\\?)(?P<word>{LETTERS.pattern})")
JSON_ESCAPE = re.compile(r"\\+u((?![dD][89a-fA-F])[0-9a-fA-F]{4})")
ABOUT_PAY = re.compile(
    r"\b(?:pa(?:y|id)|salar|wage|earn|bonus|commission|compensat|income|raise|rate|gross|net\b|ctc|mak(?:e|ing)\b"
    r"|an hour|per hour|hourly)|[$£€¥₹₱]|\dk\b",
    re.IGNORECASE,
)
# In a question that does not speak of pay, a figure of fewer digits is a day, a time or a count.
DIGITS_OF_AN_AMOUNT = 3
TIME = re.compile(
    r"\b(?:19|20)\d\d-\d\d-\d\d|\b\d\d?:\d\d\b|\b\d\d?(?:st|nd|rd|th)\b"
    r"|(?<![\d.,])\d\d? (?:hours|days?|weeks?|months?|years?)\b"
    rf"|\b{calendar_names.MONTH} (?:\d\d?, )?(?:19|20)\d\d\b"
)


def _figures(texts: Iterable[str]) -> set[str]:
    """By their digits alone, so that 4,400.00 and 4400 are one figure."""
    return {_digits(figure) for text in texts for figure in FIGURE.findall(text)}


def _digits(figure: str) -> str:
    return re.sub(r"\D", "", re.sub(r"[.,]0{1,2}$|\.0{4,}$", "", figure))


def _typed_amounts(question: str) -> set[str]:
    """Figures in a question that may be somebody's pay."""
    figures = _figures([TIME.sub("", question)])
    return figures if ABOUT_PAY.search(question) else {item for item in figures if len(item) >= DIGITS_OF_AN_AMOUNT}


class Mask:
    """Masking questions costs one query for a whole page. Any other text costs a few, once.

    What is private is judged over the whole conversation, since later turns and prompts repeat earlier ones.
    `steps` take the place of the conversation's own, for text that came from other steps.
    """

    is_revealed = False

    def __init__(self, run: Run, steps: Iterable[Step] | None = None) -> None:
        self.run = run
        self._steps = steps
        self._read: private.PrivateData | None = None

    @property
    def name(self) -> str:
        return _("An employee")

    def of(self, run: Run) -> "Mask":
        """For another turn of the same conversation, at no further query."""
        other = Mask(run)
        other._read = self._reading()
        other._identity = self._identity
        return other

    def text(self, value: str) -> str:
        if self._read is None and self._steps is None and " ".join(value.split()) in " ".join(self.run.text.split()):
            reading = private.PrivateData(figures=_typed_amounts(self.run.text))
        else:
            reading = self._reading()

        def replace(token: re.Match[str]) -> str:
            if figure := token["figure"]:
                digits = _digits(figure)
                is_hidden = digits in reading.figures or (reading.is_private and digits not in self._cited)
            else:
                is_hidden = not reading.words.isdisjoint(_readings(token))
            return HIDDEN if is_hidden else token[0]

        return TOKEN.sub(replace, _without_colleagues(self.names(value)))

    def written(self, value: str) -> str:
        """For what a reviewer wrote about the run, which may state pay that no step read."""
        if not ABOUT_PAY.search(f"{self.run.text} {value}"):
            return self.text(value)
        amounts = _figures([TIME.sub("", value)]) - self._cited
        return FIGURE.sub(lambda figure: HIDDEN if _digits(figure[0]) in amounts else figure[0], self.text(value))

    def names(self, value: str) -> str:
        """Only the asker's identity is taken out: for a passage of a policy."""
        value = unicodedata.normalize("NFC", JSON_ESCAPE.sub(lambda escape: chr(int(escape[1], 16)), value))
        identifiers, parts = self._identity
        return TOKEN.sub(
            lambda token: token[0] if parts.isdisjoint(map(unaccented, _readings(token))) else HIDDEN,
            identifiers.sub(HIDDEN, value),
        )

    def data(self, value: Any) -> Any:
        """Stored JSON, with its keys and values masked."""
        if isinstance(value, dict):
            return {self.text(key): self.data(item) for key, item in value.items()}
        if isinstance(value, list):
            return [self.data(item) for item in value]
        if value is None or isinstance(value, bool):
            return value
        return value if (masked := self.text(str(value))) == str(value) else masked

    @cached_property
    def _identity(self) -> tuple[re.Pattern[str], set[str]]:
        user = self.run.conversation.user
        names, labels = [user.name], [user.email, user.username]
        # A list that has not fetched the record makes do with the account, which was made from it.
        if User.employee.is_cached(user) and (employee := getattr(user, "employee", None)):
            names.append(employee.name)
            labels += [employee.email, employee.employee_id]
        labels += [label.partition("@")[0] for label in labels if "@" in label]
        # Markdown and JSON put backslashes before punctuation.
        spelt = (r"\\*".join(map(re.escape, label)) for label in sorted(filter(None, labels), key=len, reverse=True))
        patterns = [rf"(?:(?<![^\W_])|(?<=\\[nrt])){label}(?![^\W_])" for label in spelt]
        # Scripts without capitals may not set a name apart with spaces.
        patterns += [re.escape(part) for name in names for part in name.split() if _has_no_capitals(part)]
        return re.compile("|".join(patterns) or "(?!)", re.IGNORECASE), colleagues.name_parts(*names)

    @cached_property
    def _cited(self) -> set[str]:
        return _figures(str(citation.get("passage", "")) for citation in self.run.citations)

    def _reading(self) -> private.PrivateData:
        if self._read is None:
            conversation = self.run.conversation
            getattr(conversation.user, "employee", None)
            vars(self).pop("_identity", None)
            steps = list(steps_read(self.run) if self._steps is None else self._steps)
            self._read = private.reading(steps, conversation.user_id)
            # Somebody's pay stays hidden even when a cited table happens to hold the same figure.
            self._read.figures = _figures(TIME.sub("", text) for text in self._read.observations)
            if runs := _runs_that_read_others(self.run):
                self._read.is_private = True
                read = (
                    step for step in steps if step.run_id in runs and not step.data.get("result", {}).get("citations")
                )
                self._read.figures |= _figures(step.observation for step in read)
            for question in conversation.runs.values_list("text", flat=True):
                self._read.figures |= _typed_amounts(question)
        return self._read


class Revealed(Mask):
    """Hides nothing: for a reviewer whose reason is in the audit trail."""

    is_revealed = True

    @property
    def name(self) -> str:
        return str(self.run.conversation.user)

    def text(self, value: str) -> str:
        return value

    def names(self, value: str) -> str:
        return value

    def written(self, value: str) -> str:
        return value

    def of(self, run: Run) -> Mask:
        return Revealed(run)


def steps_read(run: Run) -> Iterable[Step]:
    return private.private_steps().filter(run__conversation=run.conversation_id).order_by()


def _runs_that_read_others(run: Run) -> list[UUID]:
    """In the run's conversation. Free times are left out, since everyone may see those."""
    reads = AuditEntry.objects.filter(event="records.read", run_id__in=run.conversation.runs.values("pk"))
    found = reads.values_list("run_id", "content__details")
    return [pk for pk, details in found if pk and (details or {}).get("data") != ["free times"]]


def _without_colleagues(value: str) -> str:
    known = colleagues.names()
    for pattern, hidden in ((colleagues.LABEL, known.labels), (colleagues.AS_A_NAME, known.everyday)):
        value = _hide_among(pattern, hidden, value)
    return TOKEN.sub(
        lambda token: token[0] if known.words.isdisjoint(map(unaccented, _readings(token))) else HIDDEN, value
    )


def _hide_among(pattern: re.Pattern[str], hidden: frozenset[str], value: str) -> str:
    return pattern.sub(lambda found: HIDDEN if unaccented(found[0].replace("\\", "")) in hidden else found[0], value)


def _readings(token: re.Match[str]) -> list[str]:
    """In JSON, a word at the start of a line follows the n of an escape."""
    word = token["word"] or ""
    return [word, word[1:]] if token["slash"] and word[0] in "nrt" else [word]


def _has_no_capitals(part: str) -> bool:
    return part.lower() == part.upper() and bool(LETTERS.search(part))
