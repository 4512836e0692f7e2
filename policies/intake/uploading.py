"""Files sent through the admin. Nothing is stored until HR has answered every question about them."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from itertools import count

from django.core.files.uploadedfile import UploadedFile
from django.http import QueryDict
from django.utils.translation import gettext as _

from hrassist.accounts.models import User
from hrassist.errors import Interrupted, Refusal
from hrassist.files.unpacking import is_archive
from hrassist.system.admin.uploads import read_upload
from policies import indexing, readers, services
from policies.audiences import Audience
from policies.intake import sameness
from policies.intake.collecting import Collection
from policies.intake.sameness import Arrival, Match
from policies.models import Document, checksum_of
from policies.readers.scans import Recognition

ACCEPT, SEPARATE, SKIP = "accept", "separate", "skip"
# HR is waiting, so only this much of a scan is read to tell which document it is.
SAMPLED_PAGES = 2
MAX_SAMPLED_PAGES = 20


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
    # A sentence for each file of an archive that is no policy.
    passed_over: list[str] = field(default_factory=list)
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
    outcome, scanned = Outcome(), count(1)
    arrivals: list[Arrival] = []

    def count_page() -> None:
        if next(scanned) > MAX_SAMPLED_PAGES:
            raise Interrupted(_("there are too many scans for one upload; send fewer at a time, or use the sync"))

    recognition = Recognition(SAMPLED_PAGES, count_page)
    for file in files:
        try:
            collection = Collection(unpacked_bytes=sum(len(arrival.data) for arrival in arrivals))
            arrivals += _arrivals(file, collection, outcome, recognition, is_replacement=target is not None)
        except Interrupted as cause:
            outcome.refusals.append(_("%(file)s was not uploaded: %(cause)s.") % {"file": file.name, "cause": cause})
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


def _arrivals(
    upload: UploadedFile, collection: Collection, outcome: Outcome, recognition: Recognition, *, is_replacement: bool
) -> list[Arrival]:
    """An archive is taken whole or not at all, as a folder is."""
    name, arrivals = str(upload.name), []
    if is_replacement and is_archive(name):
        raise Refusal(_("%s is an archive; choose the one file that replaces this document.") % name)
    collection.add_file(name, lambda limit: read_upload(upload, readers.MAX_FILE_BYTES))
    has_library = Document.objects.exists()
    for file in list(collection.files):
        prepared, is_chosen = None, collection.is_chosen(file)
        try:
            if has_library or not is_chosen or sameness.was_withdrawn(file.data):
                prepared = indexing.prepare(file.data, file.source, recognition)
        except Refusal as refusal:
            # With a file of its own, the worker meets the same fault, and notes it on the version.
            if not is_chosen or isinstance(refusal, Interrupted):
                collection.set_aside(file.source, refusal)
                continue
        arrivals.append(Arrival(file.filename, file.data, prepared, is_chosen=is_chosen))
    outcome.passed_over += collection.passed_over.values()
    if not arrivals:
        raise Refusal(_("%s holds no supported files.") % name)
    return arrivals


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
