"""Reads what a question about a group wants: thresholds, grouping, ranking, and a count, total or list."""

from datetime import date
from itertools import pairwise

from django.utils import timezone

from agents.tools.phrases import Phrases
from agents.tools.records.columns import take_fields
from hrassist.employees.access import Level, Viewer
from hrassist.employees.fields import Field, Kind, fields
from hrassist.employees.linking import Mention
from hrassist.employees.query import MAX_ROWS, ME, Condition, Operator, RecordQuery
from hrassist.text import periods

COMPARISONS: dict[str, Operator] = {"above": "above", "at_least": "at_least", "below": "below", "at_most": "at_most"}
COMPARISONS |= {"under": "below", "or_more": "at_least", "or_less": "at_most"}
UNITS = ("day", "hour", "hr", "week", "month", "year", "yr")
# Words that may be left over without changing what a question about a group means.
HARMLESS = ("me", "them", "who", "people", "company", "record", "when", "where", "count", "direct", "team", "reach")


class GroupReader:
    """Fills in `query`, whose subject has been read, taking from the phrases what it uses."""

    def __init__(self, viewer: Viewer, phrases: Phrases, query: RecordQuery) -> None:
        self.viewer, self.phrases, self.query, self.known = viewer, phrases, query, fields()

    def read(self, asks_for_manager: bool) -> list[str]:
        """Fills in the query, and returns the words that were not understood."""
        query, phrases = self.query, self.phrases
        self._comparisons()
        self._blanks()
        self._grouping()
        self._ranking()
        query.fields = [key for key in take_fields(phrases) if key != "name"]
        query.fields += ["manager"] * asks_for_manager + ["email"] * phrases.has("reach")
        self._measure()
        self._scope()
        # "His email", with nobody for "his" to mean, is not a question about everyone.
        harmless = [word for word in HARMLESS if word != "them" or query.people or query.where or phrases.has("people")]
        return [mention.text for mention in phrases if not mention.means(*harmless)]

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
        """Reads a filter on an empty field, as in "who has no locker"."""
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
        ranks_teams = phrases.has("highest", "lowest") and phrases.has("team", "direct") and not self.query.relations
        if ranks_teams and not phrases.of_kind("field") and not phrases.has("leave"):
            self.query.group_by = "manager"
            phrases.take_all("manager")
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
        query, viewer = self.query, self.viewer
        keys = [*query.fields, query.order_by, query.group_by, *(condition.field for condition in query.where)]
        level = max((self.known[key].level for key in keys if key), default=Level.DIRECTORY)
        names_a_group = any(self.known[condition.field].level == Level.DIRECTORY for condition in query.where)
        if query.people or names_a_group or level != Level.TEAM or viewer.is_reviewer or self.phrases.has("company"):
            return
        if viewer.employee and viewer.employee.has_reports:
            query.people, query.relations = [ME], ["all_reports"]
