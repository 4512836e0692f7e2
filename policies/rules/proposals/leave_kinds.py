"""Asking the model which kinds of leave some passages grant, and checking its reply against them."""

from collections.abc import Collection, Iterator, Sequence
from decimal import Decimal
from fractions import Fraction
from pathlib import Path
from string import Template
from typing import Annotated, Any, Literal

from django.conf import settings
from django.utils.text import Truncator
from pydantic import BaseModel, Field, ValidationError

from hrassist.errors import Refusal
from hrassist.ml.llm.replies import Spend
from hrassist.schedule.leave.models import LeaveKind
from hrassist.text import numbers
from policies.models import Chunk, LeaveKindDraft, Version
from policies.rules.proposals import asking
from policies.rules.proposals.vetting import Label

TOOL_NAME = "propose_leave_kinds"
PROMPT = Template(Path(__file__).with_suffix(".md").read_text("utf-8"))
MAX_BYTES_PER_CALL = 12_000

Amount = Annotated[float, Field(ge=0, le=9999)]


class Quote(BaseModel):
    number: int
    text: str = Field(min_length=10, max_length=800)


class Notice(BaseModel):
    over_days: int = Field(0, ge=0, le=366, description="It applies to leave of more than this many days.")
    length: int = Field(ge=0, le=366)
    unit: Literal["working days", "days", "weeks"]


class Proposal(BaseModel):
    name: Label
    quotes: list[Quote] = Field(min_length=1, max_length=10)
    unit: Literal["days", "hours", "weeks"] | None = Field(None, description="Of the entitlement and the cap.")
    entitlement: Amount | None = Field(None, description="For each full-time year, not for each occasion.")
    carry_over_cap: Amount | None = Field(None, description="0 if nothing may be carried over.")
    carry_over_months: int | None = Field(None, ge=1, le=11, description="Until carried-over leave expires.")
    accrual: Literal["yearly", "monthly"] | None = None
    year_start_month: int | None = Field(None, ge=1, le=12)
    year_start_day: int | None = Field(None, ge=1, le=28)
    is_sickness: bool | None = None
    is_unplanned: bool | None = Field(None, description="It can be asked for afterwards.")
    notice: list[Notice] = Field([], max_length=4)


def key_of(chunk: Chunk) -> str:
    return f"leave:{chunk.position}"


def unread(version: Version, read: Collection[str]) -> Iterator[list[Chunk]]:
    """The passages, a call's worth at a time. No word list chooses among them, so any language is read."""
    batch: list[Chunk] = []
    size, most = 0, min(MAX_BYTES_PER_CALL, settings.MODEL_CONTEXT_TOKENS)
    for chunk in version.chunks.order_by("position"):
        if key_of(chunk) in read:
            continue
        length = len(f"{chunk.section}{chunk.text}".encode())
        if batch and size + length > most:
            yield batch
            batch, size = [], 0
        batch.append(chunk)
        size += length
    if batch:
        yield batch


def ask(chunks: Sequence[Chunk]) -> tuple[list[LeaveKindDraft], list[str], Spend]:
    """Unsaved drafts, why other proposals were dropped, and the cost."""
    numbered = dict(enumerate(chunks, 1))
    names = "\n".join(f"- {asking.as_data(label)}" for label in LeaveKind.objects.values_list("label", flat=True))
    listed = [{"number": n, "section": chunk.section[-200:], "text": chunk.text} for n, chunk in numbered.items()]
    tool = asking.list_tool(TOOL_NAME, "Propose kinds of leave.", "kinds", Proposal)
    items, spend = asking.ask_for_list(PROMPT.substitute(names=names), listed, tool)
    drafts, dropped = [], []
    for item in items:
        try:
            proposal = Proposal.model_validate(item)
            drafts.append(_to_draft(proposal, numbered))
        except (ValidationError, KeyError):
            dropped.append("A proposal was malformed.")
        except Refusal as refusal:
            dropped.append(f"“{Truncator(proposal.name).chars(60)}”: {refusal}")
    return drafts, dropped, spend


def store(draft: LeaveKindDraft) -> bool:
    """True if it is new. Terms of one kind that stand far apart in a document come together in one draft."""
    if _is_saved_already(draft):
        return False
    same = LeaveKindDraft.objects.filter(version=draft.version_id, label__iexact=draft.label).first()
    if same is None:
        draft.save()
        return True
    same.values = draft.values | same.values
    same.quotes += [quote for quote in draft.quotes if quote not in same.quotes]
    same.save()
    return False


def _is_saved_already(draft: LeaveKindDraft) -> bool:
    """As when a revised handbook leaves this kind's terms as they were."""
    kind = LeaveKind.objects.filter(label__iexact=draft.label, is_checked=True).first()
    fields: dict[str, Any] = {field.name: field for field in LeaveKind._meta.fields}
    return kind is not None and all(
        getattr(kind, name) == fields[name].to_python(value) for name, value in draft.values.items()
    )


def _to_draft(proposal: Proposal, numbered: dict[int, Chunk]) -> LeaveKindDraft:
    quoted = [(quote.text, numbered[quote.number]) for quote in proposal.quotes]
    if any(text not in chunk.text for text, chunk in quoted):
        raise Refusal("The passage was not quoted word for word.")
    stated = {value for text, _chunk in quoted for figure in numbers.find(text) for value in figure.readings}
    # A cap of 0 is stated in words, as are the months and the threshold of a notice period.
    for value in (proposal.entitlement, proposal.carry_over_cap, *(rule.length for rule in proposal.notice)):
        if value and Fraction(str(value)) not in stated:
            raise Refusal(f"The number {value:g} is not in the quoted words.")
    values: dict[str, Any] = proposal.model_dump(exclude={"name", "quotes", "unit", "notice"}, exclude_none=True)
    kind = LeaveKind.objects.filter(label__iexact=proposal.name).first() or LeaveKind()
    for name in ("entitlement", "carry_over_cap"):
        # 26 weeks must not become 26 days.
        if (amount := values.pop(name, None)) is not None and (proposal.unit == kind.unit or not amount):
            values[name] = str(numbers.rounded(Fraction(str(amount)), 2).normalize() + Decimal(0))
    if proposal.notice:
        values["notice"] = sorted([rule.over_days, rule.length, rule.unit] for rule in proposal.notice)
    quotes = [[text, " › ".join(dict.fromkeys([chunk.version.shown_title, *chunk.headings]))] for text, chunk in quoted]
    return LeaveKindDraft(version_id=quoted[0][1].version_id, label=proposal.name, values=values, quotes=quotes)
