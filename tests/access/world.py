"""Every route of the site, and somebody else's rows to visit them with."""

import re
from dataclasses import dataclass
from datetime import timedelta

from django.apps import apps
from django.contrib import admin
from django.core.files.base import ContentFile
from django.urls import URLResolver, get_resolver, reverse
from django.utils import timezone

from agents.channels.messaging.models import Options
from agents.models import Proposal, Run
from hrassist.access.company.models import Profile
from hrassist.access.logins import services
from hrassist.accounts.models import User
from hrassist.employees.models import Employee
from hrassist.schedule.meetings.models import Meeting
from policies.models import Document

SCRIPT = "<script>n0</script>"
SURNAME = "Quillfeather"
PARAMETER = re.compile(r"\(\?P<\w+>[^)]*\)|<[\w:]+>")


@dataclass(frozen=True)
class Route:
    key: str
    pattern: str
    is_named: bool

    @property
    def parameters(self):
        return len(PARAMETER.findall(self.pattern))


def every_route(patterns=None, prefix="", namespace=""):
    for entry in get_resolver().url_patterns if patterns is None else patterns:
        pattern = prefix + str(entry.pattern)
        if isinstance(entry, URLResolver):
            yield from every_route(
                entry.url_patterns, pattern, namespace + f"{entry.namespace}:" * bool(entry.namespace)
            )
        else:
            yield Route(namespace + entry.name if entry.name else pattern, pattern, bool(entry.name))


class Rows:
    """The rows of `add_rows`, made to belong to an ordinary employee in York, and those that only pages need."""

    def __init__(self, rows):
        self.by_model = dict(rows)
        self.person, self.user = rows[Employee], rows[User]
        self.user.role_grants.all().delete()
        name = f"{SURNAME} {SCRIPT}"
        User.objects.filter(pk=self.user.pk).update(name=name)
        Employee.objects.filter(pk=self.person.pk).update(name=name, location="York", position=f'">{SCRIPT}')
        self.by_model[Profile] = Profile.objects.first() or Profile.objects.create(pk=1, name=SCRIPT)
        self.by_model[Options] = Options.objects.create(pk=1)
        run, now = rows[Run], timezone.now()
        # A transcript names who corrected it, and nobody corrects their own.
        run.corrections.update(author=None)
        self.by_model[type(run.conversation)] = run.conversation
        self.by_model[Proposal] = Proposal.objects.create(run=run, kind="case", action="open_case", options=[])
        meeting = Meeting.objects.create(organiser=self.person, topic=SCRIPT, start=now, end=now + timedelta(hours=1))
        meeting.attendees.add(self.person)
        checklist = self.person.checklists.create(name=SCRIPT, last_due_on=now.date())
        for owner in ("employee", "hr"):
            checklist.steps.create(text=SCRIPT, owner=owner, due_on=now.date())
        # Rows that a route takes from its query or its form.
        self.queries = {
            "admin:policies_document_version": f"?id={rows[Document].versions.earliest('pk').pk}",
            "admin:agents_run_exchanges": "?step=1",
            "admin:skills_skill_save": f"?run={run.pk}",
        }
        self.named = {
            "meeting uid": meeting.uid,
            "open document": self._document("open.md").document_id,
            "restricted version": self._document("york.md", locations="York").pk,
            "password link": services.issue_password_link(self.user, actor=None).split("/")[-2],
            "wrong secret": "wrong",
            "app label": "agents",
            "platform": "slack",
        }

    @staticmethod
    def _document(name, **audience):
        document = Document.objects.create(source=name, title=SCRIPT, **audience)
        version = document.versions.create(status="ready", filename=name, file=ContentFile(SCRIPT.encode(), name))
        version.chunks.create(position=0, headings=[SCRIPT], text=f"{SCRIPT}\n\n<img src=x onerror=n0>")
        return version

    def url(self, route, rule):
        if not route.is_named:
            return "/" + PARAMETER.sub("no-such-page/", route.pattern).rstrip("$")
        path = reverse(route.key, args=[self._value(route, rule) for _ in range(route.parameters)])
        return path + self.queries.get(route.key, "")

    def _value(self, route, rule):
        if rule.row in self.named:
            return self.named[rule.row]
        model = apps.get_model(rule.row) if rule.row else admin_of(route).model
        return (self.by_model.get(model) or model.objects.earliest("pk")).pk


def admin_of(route):
    for model, pages in admin.site._registry.items():
        if route.key.startswith(f"admin:{model._meta.app_label}_{model._meta.model_name}_"):
            return pages
    return None
