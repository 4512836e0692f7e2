"""Turns a question about records into a typed query, keeping track of any words that it could not place."""

from dataclasses import dataclass, field
from datetime import date
from itertools import pairwise

from django.utils import timezone

from agents.tools.base import Request
from agents.tools.phrases import Phrases
from agents.tools.records.subjects import SubjectReader, chosen_namesake
from agents.tools.records.wording import is_about_individuals
from hrassist import periods
from hrassist.employees.access import Level
from hrassist.employees.fields import Field, Kind, fields
from hrassist.employees.linking import Mention, field_meant_by
from hrassist.employees.query import MAX_ROWS, ME, Condition, Operator, RecordQuery

COMPARISONS: dict[str, Operator] = {"above": "above", "at_least": "at_least", "below": "below", "at_most": "at_most"}
COMPARISONS |= {"under": "below", "or_more": "at_least", "or_less": "at_most"}
UNITS = ("day", "hour", "hr", "week", "month", "year", "yr")
PROFILE = ["name", "employee_id", "position", "unit", "location", "manager"]
# Words that may be left over without changing what a question about a group means.
HARMLESS = ("me", "them", "who", "people", "company", "record", "when", "where", "count", "direct", "team", "reach")


@dataclass
class Reading:
    query: RecordQuery
    unclear: list[str] = field(default_factory=list)


def read(request: Request, *, about_self: bool) -> Reading:
    earlier = request.earlier.get("query") if request.is_elliptical else None
    if earlier and (chosen := chosen_namesake(request)):
        query = RecordQuery.model_validate(earlier)
        query.people = [chosen if name == request.earlier["unsettled"] else name for name in query.people]
        return Reading(query)
    parser = Parser(request)
    return parser.amend(RecordQuery.model_validate(earlier)) if earlier else parser.read(about_self)


class Parser:
    def __init__(self, request: Request) -> None:
        self.request, self.phrases, self.query, self.known = request, Phrases(request), RecordQuery(), fields()
        self.subject = SubjectReader(request, self.phrases, self.query)
        self.subject.read()

    def read(self, about_self: bool) -> Reading:
        query, phrases = self.query, self.phrases
        if not query.people:
            is_group = phrases.has("people", "company", "headcount", "average")
            is_group |= bool(query.where) and not (about_self and phrases.has("me"))
            is_group |= phrases.has("them") or (any(mention.kind == "unknown" for mention in phrases) and not about_self)
            is_group |= not about_self and phrases.has("who", "highest", "lowest", "sum", "by", "count")
            if not is_group:
                query.people = [ME]
        if query.people and set(query.relations) <= {"manager"}:
            return self._individual()
        return self._group()

    def amend(self, earlier: RecordQuery) -> Reading:
        """The earlier query with whatever this fragment names swapped in."""
        said = self.query
        query = earlier.model_copy(deep=True)
        if said.people or self.phrases.has("me"):
            query.people, query.relations = said.people or [ME], said.relations
            query.where = [] if is_about_individuals(said) or not said.people else query.where
        changed = {condition.field for condition in said.where}
        query.where = [condition for condition in query.where if condition.field not in changed] + said.where
        if named := self._take_fields() or (["manager"] if self.phrases.take_all("manager") else []):
            query.fields = named
            query.order_by = named[0] if query.order_by else None
            for condition in query.where:
                if self.known[condition.field].kind == self.known[named[0]].kind == Kind.LEAVE:
                    condition.field = named[0]
        if query.order_by and (ends := self.phrases.take_all("highest", "lowest")):
            query.descending = ends[0].means("highest")
        unclear = [mention.text for mention in self.phrases if not mention.means(*HARMLESS, "leave")]
        return Reading(query, unclear or ([self.request.question] if query == earlier else []))

    def _individual(self) -> Reading:
        query, phrases = self.query, self.phrases
        unclear = self._qualifiers()
        # "Am I on probation?" is answered by showing the status.
        asked_about = [condition.field for condition in query.where]
        query.where, query.heads_only = [], False
        query.fields = self._take_fields()
        if phrases.has("when") and "status" in asked_about:  # "When is my probation up?"
            query.fields, asked_about = ["confirmation_date"], []
        if query.people == [ME] or not query.fields:
            query.fields += asked_about
        if self.subject.asks_for_manager or (not query.relations and phrases.take_all("manager")):
            query.fields.append("manager")
        if query.relations == ["manager"] and (set(query.fields) <= {"name"} or self._lists_manager()):
            query.relations, query.fields = [], ["manager", *(key for key in query.fields if key != "name")]
        if phrases.has("compare") and phrases.has("me") and ME not in query.people:
            query.people.append(ME)
        if not query.fields:
            unclear += self._infer_fields()
        query.fields = list(dict.fromkeys(query.fields))
        return Reading(query, unclear)

    def _infer_fields(self) -> list[str]:
        """For a question that names no field. Returns the words that remain unexplained."""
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
            query.fields = self._fields_in(phrases.background)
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
                elif after and after.kind == "unknown" and mention.kind == "field" and not phrases.neighbour(after, 1):
                    unclear.append(f"{mention.text} {after.text}")
            elif mention.kind == "number" and mention.text.isdigit() and len(mention.text) == 4:
                unclear.append(mention.text)
        return unclear

    def _fields_in(self, mentions: list[Mention]) -> list[str]:
        keys = [mention.name for mention in mentions if mention.kind == "field"]
        if not any(self.known[key].kind == Kind.LEAVE for key in keys) and any(m.means("leave") for m in mentions):
            is_balance_of_other = bool(keys) and all(m.text.lower() == "balance" for m in mentions if m.means("leave"))
            keys += [] if is_balance_of_other else [key for key, item in self.known.items() if item.kind == Kind.LEAVE]
        if any(self.known[key].kind == Kind.LEAVE for key in keys):  # "Paid days", "leave I have earned"
            verbs = {m.name for m in mentions if m.name == "pay" and m.text.lower().startswith(("paid", "earn", "mak"))}
            keys = [key for key in keys if key not in verbs]
        return list(dict.fromkeys(keys))

    def _take_fields(self) -> list[str]:
        found = [mention for mention in self.phrases if mention.kind == "field" or mention.means("leave")]
        self.phrases.take(*found)
        return self._fields_in(found)

    def _group(self) -> Reading:
        query, phrases = self.query, self.phrases
        self._comparisons()
        self._blanks()
        self._grouping()
        self._ranking()
        query.fields = [key for key in self._take_fields() if key != "name"]
        query.fields += ["manager"] * self.subject.asks_for_manager + ["email"] * phrases.has("reach")
        self._measure()
        self._scope()
        # "His email", with nobody for "his" to mean, is not a question about everyone.
        harmless = [word for word in HARMLESS if word != "them" or query.people or query.where or phrases.has("people")]
        return Reading(query, [mention.text for mention in phrases if not mention.means(*harmless)])

    def _nearest(self, mention: Mention, *kinds: Kind) -> tuple[Mention, Field] | None:
        """The closest field of one of these kinds. "Leave" alone will do where the company has one sort."""
        balances = [item for item in self.known.values() if item.kind == Kind.LEAVE]
        options = [(other, self.known[other.name]) for other in self.phrases.all if other.kind == "field"]
        options = [option for option in options if option[1].kind in kinds]
        if not options and len(balances) == 1 and Kind.LEAVE in kinds:
            options = [(other, balances[0]) for other in self.phrases.all if other.means("leave")]
        position = self.phrases.all.index
        return min(options, key=lambda option: abs(position(option[0]) - position(mention)), default=None)

    def _joiners(self) -> tuple[Mention, Field] | None:
        """ "Hires in March" speaks of the hire date without naming it."""
        said = (item for item in self.phrases.all if item.text.lower().startswith(("hire", "joiner", "starter")))
        return next(((item, self.known["hire_date"]) for item in said), None)

    def _comparisons(self) -> None:
        phrases = self.phrases
        for period in periods.find(phrases.text, timezone.localdate(), prefer="past"):
            said = [item for item in phrases.all if period.start <= item.start < period.end]
            if said and (dated := self._nearest(said[0], Kind.DATE) or self._joiners()):
                bounds: list[tuple[Operator, date]] = [("at_least", period.first), ("at_most", period.last)]
                for operator, day in bounds:
                    if day not in (date.min, date.max):
                        self.query.where.append(Condition(field=dated[1].key, op=operator, values=[day.isoformat()]))
                phrases.take(*said, dated[0])
        for low, high in pairwise(phrases.of_kind("number")):
            is_range = phrases.text[: low.start].lower().endswith("between ") and phrases.after(low) == high
            if is_range and (target := self._nearest(high, Kind.NUMBER, Kind.LEAVE, Kind.MONEY, Kind.TENURE)):
                self.query.where.append(Condition(field=target[1].key, op="at_least", values=[low.name]))
                self.query.where.append(Condition(field=target[1].key, op="at_most", values=[high.name]))
                phrases.take(low, high, target[0])
        for number in phrases.of_kind("number"):
            beside = [phrases.before(number), phrases.after(number)]
            word = next((other for other in beside if other and other.means(*COMPARISONS)), None)
            if word and (target := self._nearest(number, Kind.NUMBER, Kind.LEAVE, Kind.MONEY, Kind.TENURE)):
                unit = phrases.neighbour(number, 1)
                stated = unit.text.lower()[:1] if unit and unit.text.lower().rstrip("s") in UNITS else ""
                if stated and stated != target[1].unit[:1]:
                    continue  # Days against a balance in hours: left over, to be asked about.
                self.query.where.append(Condition(field=target[1].key, op=COMPARISONS[word.name], values=[number.name]))
                phrases.take(number, word, target[0], *phrases.take_all("leave"))

    def _blanks(self) -> None:
        """ "Who has no locker"."""
        for mention in self.phrases:
            after = self.phrases.after(mention)
            if mention.means("not") and after and (after.kind == "field" or after.means("manager")):
                is_amount = self.known[after.name].kind == Kind.LEAVE
                op: Operator = "at_most" if is_amount else "empty"
                self.query.where.append(Condition(field=after.name, op=op, values=["0"] if is_amount else []))
                self.phrases.take(mention, after, *self.phrases.take_all("leave"))

    def _grouping(self) -> None:
        phrases = self.phrases
        sides = [
            item for item in self.query.where if item.op == "is" and len(item.values) > 1 and item.field != "position"
        ]
        if sides and phrases.take_all("compare"):
            self.query.group_by = sides[0].field
        if phrases.has("highest", "lowest") and not phrases.of_kind("field") and phrases.has("team", "direct"):
            if phrases.take_all("manager") or (
                phrases.has("who") and not self.query.relations and not phrases.has("leave")
            ):
                self.query.group_by = "manager"
        for mention in phrases:
            after = phrases.after(mention)
            if mention.means("sorted") and after and after.kind == "field":
                self.query.order_by, self.query.descending = after.name, self.known[after.name].is_numeric
                phrases.take(mention, after)
            elif mention.means("by"):
                if after and (after.means("manager") or (after.kind == "field" and after.name != "name")):
                    self.query.group_by = after.name
                    phrases.take(after)
                phrases.take(mention)
            elif mention.kind == "field" and mention.name in ("unit", "location") and phrases.has("highest", "lowest"):
                self.query.group_by = mention.name
                phrases.take(mention)

    def _ranking(self) -> None:
        query, phrases = self.query, self.phrases
        for mention in phrases:
            if mention.means("newest", "longest"):
                query.order_by, query.descending = "hire_date", mention.means("newest")
                phrases.take(*(other for other in phrases if other.name in ("hire_date", "tenure")))
            elif not mention.means("highest", "lowest"):
                continue
            elif query.group_by:
                query.descending = mention.means("highest")
            elif target := self._nearest(mention, Kind.NUMBER, Kind.LEAVE, Kind.MONEY, Kind.TENURE):
                query.order_by, query.descending = target[1].key, mention.means("highest")
                phrases.take(target[0], *phrases.take_all("leave"))
            else:
                continue
            phrases.take(mention)
            query.limit = query.limit or 1
            for other in (phrases.before(mention), phrases.after(mention)):
                if other and other.kind == "number" and other.name.isdigit() and 0 < int(other.name) <= MAX_ROWS:
                    query.limit = int(other.name)
                    phrases.take(other)

    def _measure(self) -> None:
        query, phrases = self.query, self.phrases
        numeric = [key for key in query.fields if self.known[key].is_numeric]
        counted = [phrases.after(mention) for mention in phrases if mention.means("count")]
        wants_each = not query.group_by and any(mention.text.lower() == "each" for mention in phrases.all)
        if numeric and phrases.take_all("average"):
            query.measure, query.fields = "average", numeric
        elif numeric and (phrases.take_all("sum") or query.group_by):
            query.measure, query.fields = "sum", numeric
        elif phrases.take_all("headcount", "sum") or query.group_by or (counted and not numeric and not wants_each):
            # "How many people have holiday left" names a field but no threshold: the list shows more than a count.
            query.measure, query.fields = "count", []

    def _scope(self) -> None:
        """A manager who asks about "anyone" means their team. The reply says so."""
        query, viewer = self.query, self.request.viewer
        keys = [*query.fields, query.order_by, query.group_by, *(condition.field for condition in query.where)]
        level = max((self.known[key].level for key in keys if key), default=Level.DIRECTORY)
        names_a_group = any(self.known[condition.field].level == Level.DIRECTORY for condition in query.where)
        if query.people or names_a_group or level != Level.TEAM or viewer.is_hr or self.phrases.has("company"):
            return
        if viewer.employee and viewer.employee.reports.exists():
            query.people, query.relations = [ME], ["all_reports"]
