"""Reads whom a request is about: named people, reporting lines, and filters on unit, place, title or status."""

import re

from django.db.models.functions import Lower

from agents.tools.base import Request
from agents.tools.phrases import Phrases
from hrassist.employees.access import Level
from hrassist.employees.directory import directory
from hrassist.employees.fields import Kind, fields
from hrassist.employees.linking import Mention
from hrassist.employees.models import Employee
from hrassist.employees.query import ME, Condition, Relation, Subject
from hrassist.employees.selection import expression
from hrassist.text import numbers, words

WITHIN_OWN = re.compile(r"\b(?:in|at|from|of|across|within|has|have|shares?) (?:my|our) $", re.I)


class SubjectReader:
    """Fills in `subject`, taking from the phrases what it uses."""

    def __init__(self, request: Request, phrases: Phrases, subject: Subject) -> None:
        self.request, self.phrases, self.subject = request, phrases, subject
        # "Who is my manager" asks for a field; "my manager's email" follows a relation.
        self.asks_for_manager = False
        # Then "my" does not make it a question about the asker.
        self.names_own_group = False

    def read(self) -> None:
        self._exceptions()
        self._lines()
        self._values()
        self._individuals()

    def _who(self, mention: Mention | None) -> list[str]:
        if mention is None:
            return []
        if mention.kind == "person":
            return [mention.name]
        if mention.means("them"):
            # In "Ana on Ben's team is ill; how many days has she left?", she is not the owner of the team.
            people = [other for other in (*self.phrases.all, *self.phrases.background) if other.kind == "person"]
            named = [other.name for other in sorted(people, key=lambda other: other.text.endswith(("'s", "’s")))]
            return named[:1] or list(self.request.earlier.get("people", []))
        return [ME] if mention.means("me") else []

    def _exceptions(self) -> None:
        for mention in self.phrases:
            after = self.phrases.neighbour(mention, 1)
            if mention.means("including") and not ((after and after.kind == "person") or self._is_me(after)):
                self._restatement(mention)
            if not (after and (after.kind == "person" or self._is_me(after))):
                continue
            if mention.means("not"):
                self.subject.exclude += self._who(after)
                self.phrases.take(mention, after)
            elif mention.means("including"):
                self.subject.include_self = True
                self.phrases.take(mention, after)

    def _is_me(self, mention: Mention | None) -> bool:
        return mention is not None and mention.text.lower() in ("me", "myself", "mine")

    def _restatement(self, including: Mention) -> None:
        """A group holds its managers and their teams anyway, so "managers included" changes nothing."""
        text = self.phrases.text
        start = text.rfind(",", 0, including.start) if including.text.lower() == "included" else including.start
        end = text.find(",", including.end)
        said = [item for item in self.phrases if max(start, 0) <= item.start < (end if end > 0 else len(text))]
        if all(item.means("including", "manager", "team", "people", "me", "them", "head", "direct") for item in said):
            self.phrases.take(*said)
        elif self._is_me(said[0]) and len(said) == 2:
            self.subject.include_self = True
            self.phrases.take(*said)

    def _lines(self) -> None:
        phrases = self.phrases
        is_direct = phrases.has("direct")
        for mention in phrases:
            before, after = phrases.before(mention), phrases.after(mention)
            if mention.means("reports_to", "under") and self._who(after):
                whole = mention.means("under") and not is_direct
                self._relate(mention, after, "all_reports" if whole else "direct_reports")
            elif mention.means("reports_to") or (mention.means("manages") and self._who(after)):
                self.asks_for_manager = True
                if any(other and other.text.lower() in ("i", "me") for other in (before, after)):
                    self.subject.people = self.subject.people or [ME]
                phrases.take(mention)
            elif mention.means("manages") and self._who(before):
                self._relate(mention, before, "direct_reports")
            elif mention.means("manages", "head") and after and after.kind == "value":
                self.subject.heads_only = True
                phrases.take(mention)
            elif mention.means("manager", "skip", "chain", "peers", "team", "direct", "people"):
                self._possessed(mention, before, after, is_direct)

    def _possessed(self, mention: Mention, before: Mention | None, after: Mention | None, is_direct: bool) -> None:
        """ "My team", "Ana's manager", "the manager of Ana", and chains of these."""
        phrases = self.phrases
        if mention.means("direct") and after and after.means("team", "manager", "reports_to", "manages"):
            phrases.take(mention)
            return
        if mention.means("people") and not (before and before.text.lower() == "my"):
            return
        # In "show me managers", nobody owns the managers.
        owner = before if self._who(before) and before and before.text.lower() not in ("me", "i") else None
        follows_relation = bool(self.subject.relations) and not owner
        if not owner and not follows_relation:
            # "How many reports do I have", but not "which team am I in".
            is_held = mention.means("direct") or mention.text.lower().startswith(("report", "subordinate"))
            if after and self._who(after) and (is_held or after.text.lower() not in ("my", "i")):
                owner = after
            elif mention.means("chain", "skip", "peers", "direct"):
                self.subject.people = self.subject.people or [ME]
            else:
                return
        if mention.means("people") and words.stem(mention.text.lower()) in ("colleagu", "cowork"):
            relations: list[Relation] = ["peers"]
        elif mention.means("team", "direct", "people"):
            if follows_relation and self.subject.relations[-1] != "manager":
                phrases.take(mention)
                return
            relations = ["direct_reports" if is_direct else "all_reports"]
        else:
            table: dict[str, list[Relation]] = {"skip": ["manager", "manager"], "chain": ["chain"], "peers": ["peers"]}
            relations = table.get(mention.name, ["manager"])
        if follows_relation and self.subject.relations[-1] != "manager":
            return  # "My team's managers" could mean several things: leave it to be asked about.
        self._relate(mention, owner, *relations)
        if relations == ["chain"]:
            phrases.take_all("highest", "manager", "above", "at_most")
        if relations == ["all_reports"] and mention.text.lower() in ("team", "crew", "squad") and self._leads_nobody():
            self.subject.relations[-1] = "peers"

    def _leads_nobody(self) -> bool:
        """To someone without reports, "my team" is their teammates."""
        employee = self.request.viewer.employee
        is_own = self.subject.people == [ME] and len(self.subject.relations) == 1
        return is_own and employee is not None and not employee.has_reports

    def _relate(self, mention: Mention, owner: Mention | None, *relations: Relation) -> None:
        if owner:
            self.subject.people, self.subject.relations = self._who(owner), []
        self.subject.relations += relations
        self.phrases.take(mention, owner)

    def _values(self) -> None:
        phrases = self.phrases
        found: dict[tuple[str, bool], list[str]] = {}
        for mention in phrases:
            beside = [other for step in (-1, 1) if (other := phrases.neighbour(mention, step))]
            if mention.kind == "field" and (value := self._value_after(mention)):
                found.setdefault((mention.name, False), []).extend(value)
            elif mention.kind == "field" and (own := self._askers_own(mention)):
                found.setdefault((mention.name, self._take_negation(mention)), []).append(own)
                self.names_own_group = True
            elif mention.kind == "value":
                found.setdefault((mention.name, self._take_negation(mention)), []).extend(mention.meaning.values)
                labels = [
                    other
                    for other in beside
                    if other.means("team") or (other.kind, other.name) == ("field", mention.name)
                ]
                labels += [
                    other for other in beside if other.text.lower().startswith("contract") and other.kind != "value"
                ]
                phrases.take(mention, *labels)
        for (field, is_negated), values in found.items():
            unique = list(dict.fromkeys(values))[:200]
            self.subject.where.append(Condition(field=field, op="is_not" if is_negated else "is", values=unique))
        # "The finance manager", where nobody has just that title.
        for mention in phrases:
            before = phrases.neighbour(mention, -1)
            if not mention.means("manager", "head") or phrases.has("not", "including", "by"):
                continue
            is_plural = mention.text.lower().endswith("s") and not mention.text.lower().endswith(("'s", "ss"))
            if is_plural and not self.subject.relations and not (before and before.means("them")):
                self.subject.where.append(
                    Condition(field="position", op="contains", values=[mention.text[:-1].lower()])
                )
                phrases.take(mention)
            elif not is_plural and any(key in ("unit", "location") for key, _ in found):
                self.subject.heads_only = True
                phrases.take(mention)

    def _take_negation(self, mention: Mention) -> bool:
        before = self.phrases.before(mention)
        is_negated = before is not None and before.means("not")
        self.phrases.take(before if is_negated else None)
        return is_negated

    def _askers_own(self, label: Mention) -> str:
        """The value that "in my department" or "the same office as me" stands for, where people are asked about."""
        phrases, employee = self.phrases, self.request.viewer.employee
        if employee is None or label.name not in ("unit", "location", "position"):
            return ""
        before, after = phrases.text[: label.start], phrases.text[label.end :]
        is_same = re.search(r"\bsame $", before, re.I) and re.match(r" as (?:me|mine|i)\b", after, re.I)
        only_counts = phrases.has("count") and all(item == label or item.means("count", "me") for item in phrases)
        is_about_people = (phrases.has("who", "people", "headcount") or only_counts) and not phrases.of_kind("unknown")
        is_within = is_about_people and WITHIN_OWN.search(before)
        if not (is_same or is_within):
            return ""
        phrases.take(label, phrases.neighbour(label, -1), phrases.after(label) if is_same else None)
        # With none on record, the query is refused for naming no real one, and does not widen to everyone.
        return getattr(employee, label.name) or label.text

    def _value_after(self, label: Mention) -> list[str]:
        """ "Grade B", "shirt size M": values too short, or too private, to be recognised without their label."""
        field = fields()[label.name]
        if field.key != "grade" and not (field.is_company_column and field.kind == Kind.TEXT):
            return []
        following = [item for item in self.phrases.all if item.start >= label.end][:4]
        following = following[1:] if len(following) > 1 and following[0].text.lower() in ("is", "of") else following
        spans = [following[:count] for count in range(len(following), 0, -1)]
        texts = [self.phrases.text[span[0].start : span[-1].end].lower() for span in spans]
        # Everyone's grades are vocabulary; the values in a company's own column are data.
        level = Level.DIRECTORY if field.key == "grade" else field.level
        people = Employee.objects.visible_to(self.request.viewer, level).annotate(value=expression(field))
        names = [*texts, *(f"{label.text.lower()} {text}" for text in texts)]
        stored = list(
            people.alias(folded=Lower("value")).filter(folded__in=names).values_list("value", flat=True).distinct()
        )
        for span, text in zip(spans, texts, strict=True):
            if values := [value for value in stored if value.lower() in (text, f"{label.text.lower()} {text}")]:
                self.phrases.take(label, *span)
                return values
        return []

    def _individuals(self) -> None:
        """People named in their own right. A team or unit beside them only says which namesake is meant."""
        phrases, subject = self.phrases, self.subject
        named = [mention for mention in phrases if mention.kind == "person"]
        if not named and not subject.relations:
            named = [mention for mention in phrases if mention.means("them") and self._who(mention)][:1]
        if not named:
            return
        named += [mention for mention in phrases.all if mention.text.lower() == "mine"]
        hints = [mention for mention in (*phrases.all, *phrases.background) if mention not in named]
        references = [_narrowed(reference, hints) for mention in named for reference in self._who(mention)]
        subject.people, subject.relations = list(dict.fromkeys(references)), []
        phrases.take(*named)


def _narrowed(reference: str, hints: list[Mention]) -> str:
    """The id of the one namesake who fits what else was said; otherwise the reference, to be asked about."""
    pks = directory().find(reference)
    if not 1 < len(pks) <= 500:
        return reference
    fitting = Employee.objects.filter(pk__in=pks)
    for hint in hints:
        if hint.kind == "value" and hint.name in ("unit", "location", "position"):
            fitting = fitting.filter(**{f"{hint.name}__in": hint.meaning.values})
        elif hint.kind == "person" and hint.name != reference and hint.text.lower().endswith("s"):
            fitting = fitting.filter(manager__in=directory().find(hint.name)[:500])
    ids = list(fitting.values_list("employee_id", flat=True)[:2])
    return ids[0] if len(ids) == 1 else reference


def chosen_namesake(request: Request) -> str | None:
    """After "which one do you mean?": the id of the person whom this reply picks."""
    ids, said = request.earlier.get("namesakes", []), set(words.keys(request.text))
    if picked := [item for item, ordinal in zip(ids, numbers.ORDINALS, strict=False) if ordinal in said]:
        return picked[0]
    fits = {
        person.employee_id: len(said & set(words.keys(f"{person} {person.position} {person.unit} {person.location}")))
        for person in Employee.objects.filter(employee_id__in=ids)
    }
    best = [item for item, count in fits.items() if count == max(fits.values())]
    return best[0] if len(best) == 1 else None
