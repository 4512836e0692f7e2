"""Reads whom a request is about: named people, reporting lines, and filters on unit, place, title or status."""

from agents.tools.base import Request
from agents.tools.phrases import Phrases
from hrassist import words
from hrassist.employees.directory import directory
from hrassist.employees.linking import Mention
from hrassist.employees.models import Employee
from hrassist.employees.query import ME, Condition, Relation, Subject

ORDINALS = ("first", "second", "third", "fourth", "fifth", "sixth", "seventh", "eighth")


class SubjectReader:
    """Fills in `subject`, taking from the phrases what it uses."""

    def __init__(self, request: Request, phrases: Phrases, subject: Subject) -> None:
        self.request, self.phrases, self.subject = request, phrases, subject
        # "Who is my manager" asks for a field; "my manager's email" follows a relation.
        self.asks_for_manager = False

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
            named = [other.name for other in self.phrases.background if other.kind == "person"]
            return named[-1:] or list(self.request.earlier.get("people", []))
        return [ME] if mention.means("me") else []

    def _exceptions(self) -> None:
        for mention in self.phrases:
            after = self.phrases.neighbour(mention, 1)
            if not (after and (after.kind == "person" or after.text.lower() in ("me", "myself", "mine"))):
                continue
            if mention.means("not"):
                self.subject.exclude += self._who(after)
                self.phrases.take(mention, after)
            elif mention.means("including"):
                self.subject.include_self = True
                self.phrases.take(mention, after)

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
            if after and self._who(after) and not after.text.lower().startswith(("my", "i")):
                owner = after
            elif mention.means("chain", "skip", "peers"):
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
        if relations == ["all_reports"] and mention.text.lower() in ("team", "crew", "squad") and self._leads_nobody():
            self.subject.relations[-1] = "peers"

    def _leads_nobody(self) -> bool:
        """To someone without reports, "my team" is their teammates."""
        employee = self.request.viewer.employee
        is_own = self.subject.people == [ME] and len(self.subject.relations) == 1
        return is_own and employee is not None and not employee.reports.exists()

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
            if mention.kind == "field" and mention.name == "grade":
                after = phrases.neighbour(mention, 1)
                if after and (grades := _grades(after.text, mention.text)):
                    found.setdefault(("grade", False), []).extend(grades)
                    phrases.take(mention, after)
            elif mention.kind == "value":
                before = phrases.before(mention)
                is_negated = before is not None and before.means("not")
                values = found.setdefault((mention.name, is_negated), [])
                values += mention.meaning.values
                labels = [
                    other
                    for other in beside
                    if other.means("team") or (other.kind, other.name) == ("field", mention.name)
                ]
                phrases.take(mention, before if is_negated else None, *labels)
        for (field, is_negated), values in found.items():
            unique = list(dict.fromkeys(values))[:200]
            self.subject.where.append(Condition(field=field, op="is_not" if is_negated else "is", values=unique))
        # "The finance manager", where nobody has just that title.
        for mention in phrases:
            before = phrases.neighbour(mention, -1)
            if mention.means("manager", "head") and any(key in ("unit", "location") for key, _ in found):
                is_plural = mention.text.lower().endswith("s") and not mention.text.lower().endswith(("'s", "ss"))
                if not is_plural and not (before and before.means("not")) and not phrases.has("not", "including"):
                    self.subject.heads_only = True
                    phrases.take(mention)

    def _individuals(self) -> None:
        """People named in their own right. A team or unit beside them only says which namesake is meant."""
        phrases, subject = self.phrases, self.subject
        named = [mention for mention in phrases if mention.kind == "person"]
        if not named and not subject.relations:
            named = [mention for mention in phrases if mention.means("them") and self._who(mention)][:1]
        if not named:
            return
        hints = [mention for mention in (*phrases.all, *phrases.background) if mention not in named]
        references = [_narrowed(reference, hints) for mention in named for reference in self._who(mention)]
        subject.people, subject.relations = list(dict.fromkeys(references)), []
        phrases.take(*named)


def _grades(word: str, label: str) -> list[str]:
    wanted = {word.casefold(), f"{label} {word}".casefold()}
    grades = Employee.objects.values_list("grade", flat=True).distinct()
    return [grade for grade in grades if grade.casefold() in wanted]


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
    if picked := [item for item, ordinal in zip(ids, ORDINALS, strict=False) if ordinal in said]:
        return picked[0]
    fits = {
        person.employee_id: len(said & set(words.keys(f"{person} {person.position} {person.unit} {person.location}")))
        for person in Employee.objects.filter(employee_id__in=ids)
    }
    best = [item for item, count in fits.items() if count == max(fits.values())]
    return best[0] if len(best) == 1 else None
