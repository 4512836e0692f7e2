"""Turns a question about spending into a typed query, keeping track of any words that it could not place."""

import re
from dataclasses import dataclass, field, replace
from datetime import date
from itertools import pairwise
from typing import Any

from django.utils import timezone

from agents.reasoners.builtin.prefill.spending import clauses, times
from agents.reasoners.builtin.prefill.spending.terms import BEFORE_CATEGORY, BEFORE_MERCHANT, Scanner, Term, is_chatter
from agents.tools.base import Request
from agents.tools.phrases import Phrases
from agents.tools.records.subjects import SubjectReader, chosen_namesake
from hrassist.employees.linking import Mention
from hrassist.employees.query import MAX_ROWS, ME, Condition, Subject
from hrassist.expenses.names import names_for
from hrassist.expenses.query import Span, SpendingQuery

GROUPINGS = ("merchant", "category", "person", "unit", "location", "month", "quarter", "year")
BOUNDS = ("above", "at_least", "below", "at_most")
HARMLESS = ("me", "them", "who", "people", "company", "record", "when", "where", "direct", "team", "sum", "count")
NEGATED = re.compile(
    r"\b(?:not|non|except|excluding|excl|exclude|without|minus|besides|ignoring|other than|apart from|aside from"
    r"|leaving out|leave out)(?: (?:counting|including|for|on|at|the|my))*[ -]$"
)
LISTED = re.compile(r"[\s,/&+]*(?:(?:and|or|nor|plus) )?(?:(?:at|on) )?")
CONTRASTED = re.compile(r"\b(?:vs|versus|v|or|than|against|compared?)\b")
POINTS_BACK = re.compile(r"\b(?:that|those|these|them|it|one|there)\b")
NARROWS = re.compile(r"\bof (?:that|those|these|them|it|which)\b")
PAST = re.compile(r"\b(?:did|was|were|spent|spending|claimed|expensed|total|so far)\b")
ABOUT_RULES = re.compile(
    r"\b(?:(?:can|could|may|should|must) (?:i|we) (?!see|get|have|know|ask|check|view)\w+|how do i)\b"
)
NOT_OWNING = re.compile(
    r"\b(?:(?:can|could|may) i|(?:show|tell|give|get|remind|send|let|help) me|for me\W*$"
    r"|i(?:['’]?d| would| just)? (?:need|want|wanna|like|wonder|was wondering)|i['’]?m (?:curious|wondering))\b"
)


@dataclass
class ParsedSpendingQuery:
    query: SpendingQuery
    unclear: list[str] = field(default_factory=list)
    # If not, it may be a question about the rules that was routed here.
    is_about_the_past: bool = True


def read(request: Request) -> ParsedSpendingQuery:
    is_follow_up = request.earlier.get("intent") == "spending"
    earlier = request.earlier.get("spending") if is_follow_up else None
    if earlier and request.is_elliptical and "unsettled" in request.earlier and (chosen := chosen_namesake(request)):
        query = SpendingQuery.model_validate(earlier)
        for references in (query.people, query.exclude):
            references[:] = [chosen if name == request.earlier["unsettled"] else name for name in references]
        return ParsedSpendingQuery(query)
    return Parser(request, earlier).read()


class Parser:
    """`said` gathers the fields of the query that this request names."""

    def __init__(self, request: Request, earlier: dict[str, Any] | None) -> None:
        self.request, self.names = request, names_for(request.viewer)
        self.scanner = Scanner(times.spelled_out(request.text), self.names)
        self.text, self.terms = clauses.without_chatter(self.scanner, times.spelled_out(request.question))
        self.text, self.terms = clauses.without_inclusions(self.scanner, self.text, self.terms)
        self.lower = "".join(char.lower()[0] for char in self.text)
        self.said: dict[str, Any] = {}
        self.unclear: list[str] = []
        self._settle_ambiguous_words()
        rest = clauses.blanked(self.text, [(term.start, term.end) for term in self.terms])
        background = request.text.replace(request.question, " ")
        self.phrases = Phrases(replace(request, text=f"{rest} {background}", question=rest))
        self.subject = Subject()
        SubjectReader(request, self.phrases, self.subject).read()
        self._own_unit()
        owning = NOT_OWNING.sub(lambda match: " " * len(match[0]), self.phrases.text.lower())
        self.is_own = any(
            mention.means("me") and owning[mention.start : mention.end].strip() for mention in self.phrases
        )
        stands_alone = self.is_own or self.subject != Subject() or self.has("company")
        leans = request.is_elliptical or bool(POINTS_BACK.search(self.lower)) or not stands_alone
        self.earlier = earlier if leans else None

    def of(self, *kinds: str) -> list[Term]:
        return [term for term in self.terms if term.kind in kinds]

    def has(self, *kinds: str) -> bool:
        return bool(self.of(*kinds))

    def read(self) -> ParsedSpendingQuery:
        self._unknown_names()
        self._terms()
        self._periods()
        self._amounts()
        self._measure()
        self._whose()
        fields = self._amended(self.earlier) if self.earlier else self.said
        self._compare(fields)
        self.unclear += [term.text for term in self.of("unsupported", "number", *BOUNDS)]
        self.unclear += [m.text for m in self.phrases if not self._is_harmless(m)]
        self.unclear += ABOUT_RULES.findall(self.lower)
        if self.earlier and not self.said and not self.unclear and not self.has("sum", "compare"):
            self.unclear.append(self.request.question)
        if fields.get("measure") == "list":
            fields.pop("group_by", None)
        is_past = bool(self.earlier or self.has("period") or PAST.search(self.lower))
        return ParsedSpendingQuery(SpendingQuery.model_validate(fields), list(dict.fromkeys(self.unclear)), is_past)

    def _is_harmless(self, mention: Mention) -> bool:
        return mention.means(*HARMLESS) or is_chatter(mention.text) or self.scanner.are_verbs(mention.text)

    def _settle_ambiguous_words(self) -> None:
        """ "Under" and "over" compare only before a figure: "under Ana" is a team."""
        kept = []
        for term, following in pairwise([*self.terms, None]):
            assert term
            gap = self.lower[term.end : following.start].strip(" $€£¥₱₹") if following else "."
            if term.kind in BOUNDS and (gap or not following or following.kind not in ("number", "currency")):
                if term.text.lower().endswith("than"):
                    kept.append(replace(term, kind="compare"))
                elif term.text.lower() != "under":
                    kept.append(replace(term, kind="spend"))
            elif term.kind == "person" and term.text.lower().endswith(" my"):
                kept.append(replace(term, end=term.end - len(" my")))
            elif term.kind == "unsupported" and self.lower.startswith("other than", term.start):
                continue
            elif not (term.kind == "number" and term.text.lower() == "one"):
                kept.append(term)
        self.terms = kept

    def _own_unit(self) -> None:
        employee = self.request.viewer.employee
        for mention in self.phrases.of_kind("field"):
            before = self.phrases.neighbour(mention, -1)
            is_own = before is not None and before.text.lower() in ("my", "our")
            if is_own and mention.name in ("unit", "location") and (value := getattr(employee, mention.name, "")):
                self.subject.where.append(Condition(field=mention.name, values=[value]))
                self.phrases.take(before, mention)

    def _unknown_names(self) -> None:
        """Unknown words after "at" are a merchant with no expenses; after "on" they may mean a category."""
        runs: list[list[Mention]] = []
        for mention in self.phrases.of_kind("unknown"):
            if runs and self.phrases.neighbour(runs[-1][-1], 1) == mention:
                runs[-1].append(mention)
            elif not is_chatter(mention.text):
                runs.append([mention])
        for run in runs:
            while is_chatter(run[-1].text):
                run.pop()
            phrase = self.phrases.text[run[0].start : run[-1].end]
            if (start := self.text.find(phrase)) < 0 or len(phrase) > 60:
                continue
            end, cue = start + len(phrase), self.scanner.cue(start)
            is_alone = not any(self.lower[end : term.start] == " " for term in self.of("at", "on"))
            earlier = [term for term in self.of("at") if term.end < start]
            is_listed = bool(earlier) and self.lower[earlier[-1].end : start].strip() in ("and", "or", "vs", "versus")
            is_swap = bool(self.earlier and self.earlier.get("merchants")) and cue in ("and", "about")
            is_name = phrase[0].isupper() and cue in (*BEFORE_MERCHANT, "on")
            # A brand typed in lower case stands bare after "on", where a common noun has an article or a plural.
            is_name |= self.lower.endswith(" on ", 0, start) and not re.search(r"\s|(?:s|ing|day)$", phrase)
            if cue != "at" and (cue in BEFORE_CATEGORY or is_swap) and is_alone and self.names.category(phrase).names:
                self.terms.append(Term("on", phrase, start, end))
            elif is_alone and (cue == "at" or is_name or is_listed or (is_swap and phrase[0].isupper())):
                self.terms.append(Term("at", phrase, start, end))
            else:
                continue
            self.phrases.take(*run)
        self.terms.sort(key=lambda term: term.start)

    def _terms(self) -> None:
        previous, is_negated = None, False
        for term in self.of("at", "on"):
            gap = self.lower[previous.end : term.start] if previous else "."
            if previous and gap == " " and term.kind == "on":
                # "Uber rides" are Uber's, and "travel meals" are meals only if the company says so.
                if previous.kind == "on" and set(self._categories(previous)) != set(self._categories(term)):
                    self.unclear.append(f"{previous.text} {term.text}")
                continue
            is_negated = bool(NEGATED.search(self.lower[: term.start]) or (is_negated and LISTED.fullmatch(gap)))
            key = "without" if is_negated else "merchants" if term.kind == "at" else "categories"
            self.said.setdefault(key, []).append(term.text)
            previous = term
        if "without" in self.said:
            self.phrases.take(*(m for m in self.phrases if NEGATED.search(f"{m.text.lower()} ")))
        merchants, categories = self.said.get("merchants"), self.said.get("categories")
        if merchants and categories:
            first, *_, last = self.of("at", "on")
            between = self.lower[first.end : last.start]
            if not re.search(r"\b(?:at|with|from|via|on|for|in)\b", between) or CONTRASTED.search(between):
                is_pair = len(merchants) == len(categories) == 1
                if is_pair or not self.has("compare"):  # Two filters would give their overlap, not the two.
                    self.unclear.append(self.text[first.start : last.end])

    def _categories(self, term: Term) -> tuple[str, ...]:
        return self.names.category(term.text).names

    def _periods(self) -> None:
        found = [term.value for term in self.of("period")]
        today, year = timezone.localdate(), times.stated_year(found)
        if self.earlier and not year:  # After a question about 2024, "and Q3?" stays in 2024.
            years = {int(day[:4]) for span in self.earlier.get("periods", []) for day in span.values()}
            year = years.pop() if len(years) == 1 and today.year not in years else None
        spans = [
            Span(first=None if first == date.min else first, last=None if last == date.max else last)
            for first, last in dict.fromkeys(p[:2] for p in times.in_year(found, year, today))
        ]
        if len(spans) == 2 and not self.has("compare"):  # "After March but before July"
            opening, closing = sorted(spans, key=lambda span: span.first is None)
            if opening.first and not closing.first and closing.last and opening.first <= closing.last:
                spans = [Span(first=opening.first, last=closing.last)]
        if spans or (self.earlier and any(m.text.lower() in ("all time", "ever") for m in self.of("all_time"))):
            self.said["periods"] = [span.model_dump(mode="json", exclude_none=True) for span in spans]

    def _amounts(self) -> None:
        for term in self.of("currency"):
            self.said["currency"] = term.value
        for word, number in pairwise([term for term in self.terms if term.kind != "currency"]):
            if word.kind in BOUNDS and number.kind == "number":
                self.said.setdefault("amounts", []).append({"op": word.kind, "value": str(number.value)})
                self.terms = [term for term in self.terms if term not in (word, number)]
        # "Who spent over 500" sets a threshold on each person's total, not on one expense.
        is_of_totals = self.phrases.has("who") and not self.has("single") and re.search(r"\bspen[dt]\b", self.lower)
        if "amounts" in self.said and is_of_totals:
            self.unclear.append(self.request.question)

    def _grouping(self) -> str | None:
        named = list(dict.fromkeys(term.kind for term in self.of(*GROUPINGS)))
        is_ranked = self.has("highest", "lowest", "often")
        for term in self.of("month", "quarter"):
            is_bare = term.text.lower() == term.kind
            if is_bare and self.lower.startswith(" of", term.end) and self.has("period") and term.kind in named:
                named.remove(term.kind)
            elif is_bare and not (is_ranked or self.has("priciest", "cheapest")):
                self.unclear.append(term.text)
        if len(named) > 1:
            self.unclear.append(self.request.question)
        if named:
            return named[0]
        is_single = self.has("single", "priciest", "cheapest", "latest")
        is_each = bool(self.subject.relations) and bool(re.search(r"\b(?:each|anyone|anybody)\b", self.lower))
        if (self.phrases.has("who") or is_each or "spender" in self.lower) and not is_single:
            return "person"
        if self.phrases.has("where") or (is_ranked and re.search(r"\bwhich \w+ (?:do|did|have|has)\b", self.lower)):
            return "category" if re.search(r"\bgo(?:es|ing|ne)?\b", self.lower) else "merchant"
        is_what_on = re.search(
            r"\bwhat\b.*\b(?:spen\w+|money|most|least) on\W*(?:$|in\b|this\b|last\b|the most)", self.lower
        )
        is_open = is_ranked and re.search(r"\b(?:most|least) on\W*$|\bon what\b", self.lower)
        if is_what_on or is_open or (self.has("breakdown") and not self.has("compare")):
            if self.has("breakdown") and self.subject.relations and not is_what_on and "rank" in self.lower:
                return "person"
            is_one = len(self.said.get("categories", [])) == 1
            return "month" if len(self.said.get("merchants", [])) == 1 else "merchant" if is_one else "category"
        return None

    def _measure(self) -> None:
        said, group = self.said, self._grouping()
        if group:
            said["group_by"] = group
        is_ranked = self.has("highest", "lowest", "priciest", "cheapest", "often")
        if is_ranked:
            said["order"] = "lowest" if self.has("lowest", "cheapest") else "highest"
        is_plural = any(m.text.lower().endswith("s") and m.text.lower() != "expenses" for m in self.of("spend"))
        asks_to_see = bool(re.search(r"\b(?:show|see|what (?:are|were)|which|any)\b", self.lower))
        ranks_expenses = re.search(
            r"\b(?:biggest|largest|highest|smallest) (?:\w+ )?(?:expense|claim|charge|purchase|transaction|bill)\b",
            self.lower,
        )
        if self.has("count", "often") or re.search(
            r"\b(?:most|fewest|more|fewer) (?:claims|transactions)\b", self.lower
        ):
            said["measure"] = "count"
        elif self.has("average", "each_expense"):
            said["measure"] = "average_total" if group and self._is_rate() else "average"
        elif is_ranked and group == "person" and ranks_expenses:
            said["measure"] = "largest"
            del said["group_by"]
        elif is_ranked and (self.has("single") or not (group or self._compared(said))):
            said["measure"] = "largest"
        elif self.has("latest", "earliest") and not group:
            said["measure"] = "list"
            said["order"] = "lowest" if self.has("earliest") else None
            is_many = any(term.text.lower().endswith("s") for term in self.of("spend", "on"))
            said["limit"] = None if is_many else 1
            if self.has("sum") and is_many:
                self.unclear += [term.text for term in self.of("latest", "earliest")]
        elif self.has("sum", "compare") or group:
            is_kept = self.earlier and self.earlier.get("measure") in ("count", "average") and not self.has("sum")
            if not is_kept and not (self.earlier and self.has("compare") and not self.has("sum")):
                said["measure"] = "sum"
        elif self.has("list") or self.phrases.has("when") or "amounts" in said or (is_plural and asks_to_see):
            said["measure"] = "list"
        for number in self.of("number"):
            ends = self.of("highest", "lowest", "priciest", "cheapest", "latest", "earliest", "often")
            beside = any(0 < number.start - m.end <= 1 or 0 < m.start - number.end <= 1 for m in ends)
            if (beside or (ends and group)) and number.value % 1 == 0 and 0 < number.value <= MAX_ROWS:
                said["limit"] = int(number.value)
                self.terms.remove(number)

    def _is_rate(self) -> bool:
        """ "Average per month" is of the months' totals; "average by month" is of each month's expenses."""
        is_rate = any(re.match(r"per |a |each |every |\w+ly$", term.text.lower()) for term in self.of(*GROUPINGS))
        return is_rate and not self.has("each_expense", "merchant", "category")

    def _whose(self) -> None:
        subject, viewer = self.subject, self.request.viewer
        is_named = bool(subject.people) and not subject.relations
        if (
            self.is_own
            and is_named
            and ME not in subject.people
            and (
                self.has("compare")
                or re.search(r"\b(?:and|or) (?:i|me|mine)\b|\b(?:i|me|mine) (?:and|or)\b", self.lower)
            )
        ):
            subject.people.append(ME)
        if subject.where and (is_named or (self.is_own and not subject.people)):
            # "My Berlin expenses" are about a place where money was spent, which the records do not hold.
            if not is_named or any(condition.field == "location" for condition in subject.where):
                self.unclear += [value for condition in subject.where for value in condition.values[:1]]
            subject.where = []
        if self.is_own and subject.relations and re.search(r"\b(?:me|i) and my\b|\band (?:i|me|myself)\b", self.lower):
            subject.include_self = True
        if subject.people or subject.where:
            self.said |= subject.model_dump()
            return
        is_company = (
            self.has("company") or self.phrases.has("company") or self.said.get("group_by") in ("unit", "location")
        )
        is_many = self.said.get("group_by") == "person" or self.phrases.has("who", "people", "team")
        is_many |= bool(re.search(r"\b(?:we|weve|we['’]ve|our|us)\b", self.lower))
        if self.is_own and not is_company and self.said.get("group_by") != "person":
            subject.people = [ME]
        elif self.earlier and not is_company and not (is_many and self.earlier.get("people") == [ME]):
            self.said |= {"exclude": subject.exclude} if subject.exclude else {}
            return
        elif not is_company and (not viewer.is_reviewer or self.phrases.has("team")):
            if is_many and viewer.employee and viewer.employee.has_reports:
                subject.people, subject.relations = [ME], ["all_reports"]
            elif not is_many:
                subject.people = [ME]
        self.said |= subject.model_dump()

    def _amended(self, earlier: dict[str, Any]) -> dict[str, Any]:
        """The earlier query with whatever this request names swapped in."""
        fields, said = dict(earlier), dict(self.said)
        for key in ("merchants", "categories", "periods", "people"):
            if self.has("compare") and len(said.get(key, [])) == 1 and not said.get("relations"):
                said[key] = [item for item in earlier.get(key, []) if item not in said[key]] + said[key]
        is_narrowed = bool(NARROWS.search(self.lower)) or bool(re.search(r"\b(?:just|only)\b", self.lower))
        if ("merchants" in said or "categories" in said) and not is_narrowed:
            fields |= {"merchants": [], "categories": []}
        if "measure" in said:
            fields |= {"group_by": None, "order": None, "limit": None}
        if said.get("measure") == "largest" and earlier.get("group_by") and not self.has("single", "spend"):
            said |= {"measure": earlier.get("measure", "sum"), "group_by": earlier["group_by"]}
        fields |= said
        swapped = {"period": "periods", "merchant": "merchants", "category": "categories", "person": "people"}
        key = swapped.get(fields.get("group_by") or "", "")
        if key in said and "group_by" not in said and len(said[key]) < 2 and not said.get("relations"):
            fields |= {"group_by": None, "order": None, "limit": None}
            fields["measure"] = "sum" if fields.get("measure") == "average_total" else fields.get("measure", "sum")
        return fields

    def _compared(self, fields: dict[str, Any]) -> list[str]:
        """The ways in which the query names several things."""
        sizes = {"merchant": "merchants", "category": "categories", "period": "periods"}
        several = [group for group, key in sizes.items() if len(fields.get(key, [])) > 1]
        if len(fields.get("people", self.subject.people)) > 1 and not fields.get("relations"):
            several.append("person")
        where = [dict(condition) for condition in fields.get("where", self.subject.where)]
        return several + [c["field"] for c in where if c["field"] in ("unit", "location") and len(c["values"]) > 1]

    def _compare(self, fields: dict[str, Any]) -> None:
        several = self._compared(fields)
        for group, kind in (("merchant", "at"), ("category", "on"), ("period", "period")):
            terms = self.of(kind)
            if group in several and terms and CONTRASTED.search(self.lower[terms[0].end : terms[-1].start]):
                several.insert(0, group)
        is_calendar = fields.get("group_by") in ("month", "quarter", "year") and several == ["period"]
        if several and (not fields.get("group_by") or (is_calendar and self.has("compare"))):
            is_one_list = fields.get("measure") in ("list", "largest") and not self.has("compare")
            if not is_one_list:
                fields["group_by"] = several[0]
        if self.has("compare") and not fields.get("group_by"):
            self.unclear.append(self.of("compare")[0].text)
        elif self.has("compare") and several and fields["group_by"] not in several:
            self.unclear.append(self.request.question)
