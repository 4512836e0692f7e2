"""Turns a question about records into a typed query, keeping track of any words that it could not place."""

from dataclasses import dataclass, field

from agents.tools.base import Request
from agents.tools.phrases import Phrases
from agents.tools.records.columns import fields_in, take_fields
from agents.tools.records.groups import HARMLESS, GroupReader
from agents.tools.records.subjects import SubjectReader, chosen_namesake
from agents.tools.records.wording import is_about_individuals
from hrassist.employees.fields import Kind, fields
from hrassist.employees.linking import field_meant_by
from hrassist.employees.query import ME, RecordQuery
from hrassist.text import words

PROFILE = ["name", "employee_id", "position", "unit", "location", "manager"]


@dataclass
class ParsedRecordQuery:
    query: RecordQuery
    unclear: list[str] = field(default_factory=list)


def read(request: Request, *, about_self: bool) -> ParsedRecordQuery:
    earlier = request.earlier.get("query") if request.is_elliptical else None
    if earlier and (chosen := chosen_namesake(request)):
        query = RecordQuery.model_validate(earlier)
        query.people = [chosen if name == request.earlier["unsettled"] else name for name in query.people]
        return ParsedRecordQuery(query)
    parser = Parser(request)
    return parser.amend(RecordQuery.model_validate(earlier)) if earlier else parser.read(about_self)


class Parser:
    def __init__(self, request: Request) -> None:
        self.request, self.phrases, self.query, self.known = request, Phrases(request), RecordQuery(), fields()
        self.subject = SubjectReader(request, self.phrases, self.query)
        self.subject.read()

    def read(self, about_self: bool) -> ParsedRecordQuery:
        query, phrases = self.query, self.phrases
        if not query.people:
            is_group = phrases.has("people", "company", "headcount", "average") or self.subject.names_own_group
            is_group |= bool(query.where) and not (about_self and phrases.has("me"))
            is_group |= phrases.has("them") or (bool(phrases.of_kind("unknown")) and not about_self)
            is_group |= not about_self and phrases.has("who", "highest", "lowest", "sum", "by", "count")
            if not is_group:
                query.people = [ME]
        if query.people and set(query.relations) <= {"manager"}:
            return self._individual()
        return ParsedRecordQuery(
            query, GroupReader(self.request.viewer, phrases, query).read(self.subject.asks_for_manager)
        )

    def amend(self, earlier: RecordQuery) -> ParsedRecordQuery:
        """The earlier query with whatever this fragment names swapped in."""
        said = self.query
        query = earlier.model_copy(deep=True)
        if said.people or self.phrases.has("me"):
            query.people, query.relations = said.people or [ME], said.relations
            query.where = [] if is_about_individuals(said) or not said.people else query.where
        changed = {condition.field for condition in said.where}
        query.where = [condition for condition in query.where if condition.field not in changed] + said.where
        if named := take_fields(self.phrases) or (["manager"] if self.phrases.take_all("manager") else []):
            query.fields = named
            query.order_by = named[0] if query.order_by else None
            for condition in query.where:
                if self.known[condition.field].kind == self.known[named[0]].kind == Kind.LEAVE:
                    condition.field = named[0]
        if query.order_by and (ends := self.phrases.take_all("highest", "lowest")):
            query.descending = ends[0].means("highest")
        unclear = [mention.text for mention in self.phrases if not mention.means(*HARMLESS, "leave")]
        return ParsedRecordQuery(query, unclear or ([self.request.question] if query == earlier else []))

    def _individual(self) -> ParsedRecordQuery:
        query, phrases = self.query, self.phrases
        unclear = self._qualifiers()
        if any(mention.text.lower() == "approves" for mention in phrases.all):
            # What is approved is not itself asked about.
            return ParsedRecordQuery(RecordQuery(people=query.people, fields=["manager"]))
        # "Am I on probation?" is answered by showing the status.
        asked_about = [condition.field for condition in query.where]
        query.where, query.heads_only = [], False
        query.fields = take_fields(self.phrases)
        if phrases.has("when") and "status" in asked_about:  # "When is my probation up?"
            query.fields, asked_about = ["confirmation_date"], []
        if query.people == [ME] or not query.fields:
            query.fields += asked_about
        if self.subject.asks_for_manager or (not query.relations and phrases.take_all("manager")):
            query.fields.append("manager")
        if query.relations == ["manager"] and (set(query.fields) <= {"name"} or self._lists_manager()):
            query.relations, query.fields = [], ["manager", *(key for key in query.fields if key != "name")]
        wants_own_too = any(mention.text.lower() == "mine" for mention in phrases.background)
        if (wants_own_too or (phrases.has("compare") and phrases.has("me"))) and ME not in query.people:
            query.people.append(ME)
        if not query.fields:
            unclear += self._infer_fields()
        query.fields = list(dict.fromkeys(query.fields))
        return ParsedRecordQuery(query, unclear)

    def _infer_fields(self) -> list[str]:
        """Chooses fields for a question that names none. Returns the words that remain unexplained."""
        query, phrases = self.query, self.phrases
        leftovers = [mention.text for mention in phrases.of_kind("unknown")]
        counts_days = phrases.has("count") and any(
            mention.text.lower() in ("days", "hours", "hrs") for mention in phrases.all
        )
        if leftovers:
            meant = field_meant_by(" ".join(leftovers))
            query.fields = [meant.key] if meant else []
            return [] if meant else leftovers
        if phrases.has("reach"):
            query.fields = ["email"]
        elif phrases.has("where"):
            query.fields = ["location", "unit"]
        else:
            query.fields = fields_in(phrases.background)
        if not query.fields and counts_days:
            query.fields = [key for key, item in self.known.items() if item.kind == Kind.LEAVE]
        if not query.fields and query.people == [ME] and not query.relations:
            query.fields = list(PROFILE)
        return []

    def _lists_manager(self) -> bool:
        """ "My manager and my start date" lists two fields of mine; "my manager's start date" does not."""
        mention = next(mention for mention in self.phrases.all if mention.means("manager"))
        beside = [self.phrases.neighbour(mention, step) for step in (1, -1)]
        before = self.phrases.text[: mention.start].lower().split()[-3:]
        is_possessive = mention.text.lower().endswith("s") and mention.text.lower() != "boss"
        is_listed = (beside[0] and beside[0].text.lower() == "and") or "and" in before or "," in "".join(before)
        return not is_possessive and bool(is_listed or self.phrases.text[mention.end :].startswith(","))

    def _qualifiers(self) -> list[str]:
        """Words that would make a field something other than its current value: "parental leave", "pay history"."""
        phrases = self.phrases
        unclear = [mention.text for mention in phrases.take_all("history")]
        for mention in phrases:
            before, after = phrases.neighbour(mention, -1), phrases.neighbour(mention, 1)
            if mention.kind == "field" or mention.means("leave"):
                owner = phrases.neighbour(before, -1) if before else None
                is_described = mention.means("leave") or (
                    owner is not None and (owner.means("me") or owner.kind == "person")
                )
                if before and before.kind == "unknown" and is_described:
                    unclear.append(f"{before.text} {mention.text}")
                elif after and after.kind == "unknown" and mention.kind == "field":
                    # "Salary band" and "salary review date" are things of their own; "salary looks low" is not.
                    third = phrases.neighbour(after, 1)
                    if third is None or words.stem(third.text.lower()) == "date":
                        unclear.append(f"{mention.text} {after.text}")
            elif mention.kind == "number" and mention.text.isdigit() and len(mention.text) == 4:
                unclear.append(mention.text)
        return unclear
