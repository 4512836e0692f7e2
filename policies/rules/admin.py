from typing import Any

from django.contrib import admin, messages
from django.db.models import QuerySet
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.utils.html import format_html
from django.utils.text import Truncator, capfirst
from django.utils.translation import gettext_lazy as _

from hrassist.employees.access import Level
from hrassist.employees.models import Employee
from hrassist.errors import Refusal
from hrassist.system.admin.base import HrAdmin, View, actor, badge, viewer
from hrassist.system.admin.filters import choice_filter
from hrassist.text import sentences
from policies.models import Chunk, Rule, Version
from policies.rules import conditions, eligibility, services, wording
from policies.rules.forms import RuleForm, TrialForm, condition_forms
from policies.rules.variables import Variable, variables_of

SHOWN = 10
TONES: dict[str, str] = {Rule.Status.DRAFT: "warn", Rule.Status.APPROVED: "good", Rule.Status.REJECTED: "bad"}
EFFECTS: dict[str, Any] = {
    Rule.Status.DRAFT: _("Until you approve it, answers from this rule are called estimates."),
    Rule.Status.APPROVED: _("The assistant answers from this rule. A change needs approval again."),
    Rule.Status.REJECTED: _("The assistant does not use this rule. It can still quote the clause."),
}
WITHHELD = _("A language model drafted this rule. It answers nobody until you approve it.")
ORIGINS = {
    "figure": _("The employee gives it in the question"),
    "term": _("Another rule works it out"),
    "constant": _("From the document"),
    "table": _("From a table in the document"),
}


@admin.register(Rule)
class RuleAdmin(HrAdmin):
    heading = _("Rules")
    introduction = _("Formulas and eligibility tests read from your documents. Check each against its clause.")
    empty_text = _("There are no rules yet. They are drafted when you upload a policy, and you can write your own.")
    list_button = (_("Write a rule"), "new")

    list_display = ["title", "reading", "kind", "standing", "document"]
    list_filter = [
        choice_filter("kind", _("Kind"), Rule.Kind.choices),
        choice_filter("status", _("Status"), Rule.Status.choices),
        choice_filter("chunk__version__document__title", _("Document")),
    ]
    search_fields = ["title", "clause"]
    search_help_text = _("Title or clause")
    ordering = ["chunk__version__document__title", "chunk__position", "pk"]

    def get_queryset(self, request: HttpRequest) -> QuerySet[Rule]:
        return Rule.objects.filter(chunk__in=_passages(request)).select_related("chunk__version__document")

    def routes(self) -> list[tuple[str, View, str]]:
        return [("new/", self.new, "new"), ("<object_id>/edit/", self.edit, "edit")]

    @admin.display(description=_("In plain words"))
    def reading(self, rule: Rule) -> str:
        text = wording.describe(rule) or "; ".join(_conditions(rule))
        return format_html('<span class="hr-wrap">{}</span>', Truncator(text).chars(140))

    @admin.display(description=_("Status"), ordering="status")
    def standing(self, rule: Rule) -> str:
        status = badge(rule.get_status_display(), TONES[rule.status])
        return format_html("<span>{} {}</span>", status, badge(_("By the model"), "info")) if rule.by_model else status

    @admin.display(description=_("Document"))
    def document(self, rule: Rule) -> str:
        version = rule.chunk.version
        note = badge(_("Not in force yet"), "info") if version.can_be_discarded else ""
        return format_html('<span class="hr-wrap">{} {}</span>', version.document.title, note)

    def detail(self, request: HttpRequest, rule: Rule) -> HttpResponse:
        if (decision := request.POST.get("decision")) in (Rule.Status.APPROVED, Rule.Status.REJECTED):
            try:
                services.decide(rule, Rule.Status(decision), actor=actor(request))
            except Refusal as refusal:
                messages.error(request, str(refusal))
            return redirect(self.url("change", rule.pk))
        values = request.POST.copy()
        if "chosen" in values:
            values["employee"] = request.POST.get("chosen", "")
        trial = TrialForm(rule, values if request.method == "POST" else None)
        return self._rule_page(
            request,
            "rule",
            rule,
            badge=self.standing(rule),
            effect=WITHHELD if rule.by_model and rule.status == Rule.Status.DRAFT else EFFECTS[rule.status],
            formula=wording.describe(rule),
            conditions=_conditions(rule),
            sources=[(variable.label, _origin(variable)) for variable in variables_of(rule).values()],
            trial=trial,
            **(_example(request, rule, trial) if trial.is_valid() else {}),
        )

    def new(self, request: HttpRequest) -> HttpResponse:
        if "passage" in request.GET:
            return self.edit(request, _blank_rule(request))
        query = request.GET.get("q", "")[:200]
        words = query.casefold().split()
        passages = _passages(request).select_related("version__document").order_by("version", "position")
        for word in query.split():
            passages = passages.filter(text__icontains=word)
        chunks = list(passages[: SHOWN + 1]) if words else []
        found = [(chunk, _clauses(chunk, words)) for chunk in chunks[:SHOWN]]
        return self.page(request, "rule_new", _("Write a rule"), query=query, found=found, more=len(chunks) > SHOWN)

    def edit(self, request: HttpRequest, rule: Rule) -> HttpResponse:
        data = request.POST if request.method == "POST" else None
        form, rows = RuleForm(rule, data), condition_forms(rule, data)
        if form.is_valid() and rows.is_valid():
            values = {**form.cleaned_data, "conditions": [row.condition for row in rows if row.condition]}
            approve, user = "approve" in request.POST, actor(request)
            try:
                if rule.pk:
                    services.edit(rule, values, approve=approve, actor=user)
                else:
                    rule = services.write(rule.chunk, rule.clause, rule.kind, values, approve=approve, actor=user)
                messages.success(request, _("The rule was saved."))
                return redirect(self.url("change", rule.pk))
            except Refusal as refusal:
                form.add_error(None, str(refusal))
        usable = services.usable_variables(rule) if rule.kind == Rule.Kind.FORMULA else {}
        variables = {name: Variable.model_validate(usable[name]) for name in {**rule.variables, **usable} if usable}
        names = [(name, f"{capfirst(wording.in_words(each))}. {_origin(each)}") for name, each in variables.items()]
        back = self.url("change", rule.pk) if rule.pk else self.url("changelist")
        return self._rule_page(request, "rule_edit", rule, form=form, rows=rows, names=names, back=back)

    def _rule_page(self, request: HttpRequest, template: str, rule: Rule, **context: Any) -> HttpResponse:
        text = rule.chunk.text
        passage = text.partition(rule.clause) if rule.clause and rule.clause in text else ("", rule.clause, "")
        shared = {"rule": rule, "chunk": rule.chunk, "passage": passage}
        return self.page(request, template, rule.title, **shared, **context)


def _passages(request: HttpRequest) -> QuerySet[Chunk]:
    return Chunk.objects.filter(version__in=Version.objects.searchable().readable_by(viewer(request)))


def _clauses(chunk: Chunk, words: list[str]) -> list[tuple[int, str]]:
    texts = enumerate(sentence.text for sentence in sentences.split(chunk.text))
    return [(number, text) for number, text in texts if any(word in text.casefold() for word in words)]


def _blank_rule(request: HttpRequest) -> Rule:
    try:
        chunk = _passages(request).get(pk=int(request.GET["passage"]))
        clause = sentences.split(chunk.text)[int(request.GET["clause"])].text
        kind = Rule.Kind(request.GET["kind"])
    except (Chunk.DoesNotExist, LookupError, ValueError):
        raise Http404 from None
    title = chunk.headings[-1] if chunk.headings else chunk.version.shown_title
    return Rule(chunk=chunk, clause=clause, kind=kind, title=title[:300])


def _conditions(rule: Rule) -> list[str]:
    groups: dict[int, list[str]] = {}
    for place, condition in enumerate(eligibility.conditions_of(rule)):
        groups.setdefault(condition.either or -place - 1, []).append(conditions.describe(condition))
    return [str(capfirst(str(_(", or ")).join(group))) for group in groups.values()]


def _origin(variable: Variable) -> str:
    origin = ORIGINS.get(variable.source, _("From the employee’s record"))
    rows = "; ".join(f"{header} → {value}" for header, value, _line in variable.rows)
    detail = rows or (variable.quote and f"“{variable.quote}”")
    return f"{origin}: {detail}" if detail else str(origin)


def _example(request: HttpRequest, rule: Rule, trial: TrialForm) -> dict[str, Any]:
    people = Employee.objects.visible_to(viewer(request), Level.PRIVATE).order_by("name", "employee_id")
    text, named = trial.cleaned_data["employee"], people
    for word in text.split():
        named = named.filter(name__icontains=word)
    matches = (
        list(people.filter(employee_id=text))
        or list(people.filter(employee_id__iexact=text)[:SHOWN])
        or list(named[: SHOWN + 1])
    )
    if len(matches) == 1:
        lines = services.work_out(rule, matches[0], trial.figures(), actor=actor(request))
        return {"employee": matches[0], "example": lines}
    if not matches:
        trial.add_error("employee", _("No employee has this name or id."))
    return {"matches": matches[:SHOWN], "more_matches": len(matches) > SHOWN}
