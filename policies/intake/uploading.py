"""Files sent through the admin. Nothing is stored until HR has answered every question about them."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, field

from django.core.files.uploadedfile import UploadedFile
from django.http import QueryDict
from django.utils.translation import gettext as _

from hrassist.accounts.models import User
from hrassist.errors import Refusal
from hrassist.system.admin.uploads import read_upload
from policies import indexing, readers, services
from policies.audiences import Audience
from policies.intake import sameness
from policies.intake.sameness import Arrival, Match
from policies.models import Document, checksum_of

ACCEPT, SEPARATE, SKIP = "accept", "separate", "skip"


@dataclass(frozen=True)
class Question:
    # The form field. It changes with the file and the doubt, so an answer never carries over to another question.
    name: str
    text: str
    choices: dict[str, str]
    answer: str


@dataclass
class Outcome:
    stored: list[str] = field(default_factory=list)
    skipped: list[str] = field(default_factory=list)
    refusals: list[str] = field(default_factory=list)
    # All of them, while any is unanswered.
    questions: list[Question] = field(default_factory=list)


def receive(
    files: Sequence[UploadedFile],
    answers: QueryDict,
    terms: services.Terms,
    *,
    actor: User,
    target: Document | None = None,
) -> Outcome:
    """`target` is the document on whose page the file was sent."""
    outcome, arrivals = Outcome(), []
    for file in files:
        try:
            arrivals.append(_arrival(file))
        except Refusal as refusal:
            outcome.refusals.append(str(refusal))
    matches = sameness.match(arrivals, terms.audience, target=target)
    questions = [_question(each, terms.audience, answers) if each.doubt else None for each in matches]
    if any(question and not question.answer for question in questions):
        outcome.questions = list(filter(None, questions))
        return outcome
    for found, question in zip(matches, questions, strict=True):
        answer, arrival = question.answer if question else ACCEPT, found.arrival
        if answer == SKIP:
            outcome.skipped.append(arrival.filename)
            continue
        source = sameness.source_for(sameness.as_separate(found) if answer == SEPARATE else found)
        try:
            services.upload(source, arrival.filename, arrival.data, actor=actor, terms=terms)
            outcome.stored.append(arrival.filename)
        except Refusal as refusal:
            outcome.refusals.append(str(refusal))
    return outcome


def _arrival(file: UploadedFile) -> Arrival:
    name, data = str(file.name), read_upload(file, readers.MAX_FILE_BYTES)
    services.check(services.PolicyFile(name, name, data))
    prepared = None
    if Document.objects.exists() or sameness.was_withdrawn(data):
        # The worker meets the same fault, and notes it on the version.
        with suppress(Refusal):
            prepared = indexing.prepare(data, name)
    return Arrival(name, data, prepared)


def _question(found: Match, audience: Audience | None, answers: QueryDict) -> Question:
    choices = {ACCEPT: _("Upload it all the same")}
    if found.may_be_separate and found.document:
        choices = {SEPARATE: _("Add it as a separate document, for: %s") % (audience or Audience())}
        if audience in (None, found.document.audience):
            choices[ACCEPT] = _("Replace “%s”, which keeps its audience") % found.document.title
    choices[SKIP] = _("Leave this file out")
    asked = f"{found.arrival.checksum} {found.doubt} {audience}"
    name = f"answer-{checksum_of(asked.encode())[:16]}"
    answer = str(answers.get(name, ""))
    return Question(name, found.doubt, choices, answer if answer in choices else "")
