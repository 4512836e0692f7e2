"""Questions to start with, drawn from what this company has loaded and this person may see."""

import re
from collections import Counter
from collections.abc import Container
from itertools import zip_longest

from django.utils.translation import gettext as _

from hrassist.employees.access import Viewer
from hrassist.system import switches
from hrassist.system.switches import Feature
from policies.models import Chunk, Document, Rule, Version

MOST = 6
# Enough to choose among, whatever the size of the library.
PASSAGES_READ = 300


def for_viewer(viewer: Viewer) -> list[str]:
    """Takes from each kind in turn, so that the first few show the range of what can be asked."""
    off = switches.all_off()
    sums = [] if Feature.PAY in off else _about_rules(viewer)
    kinds = [
        _about_own_record(viewer),
        _about_policies(viewer),
        _about_team(viewer),
        sums,
        _about_meetings(viewer, off),
    ]
    questions = [question for row in zip_longest(*kinds) for question in row if question]
    return list(dict.fromkeys(questions))[:MOST]


def _about_own_record(viewer: Viewer) -> list[str]:
    if not (employee := viewer.employee):
        return []
    labels = employee.balances.order_by("leave_type_id").values_list("leave_type__label", flat=True)[:1]
    questions = [_("How much %(leave)s do I have left?") % {"leave": label} for label in labels]
    if employee.manager_id:
        questions.append(_("Who is my manager?"))
    return questions


def _about_meetings(viewer: Viewer, off: Container[str]) -> list[str]:
    if viewer.employee and viewer.employee.manager_id and Feature.MEETINGS not in off:
        return [_("Set up a meeting with my manager next week")]
    return []


def _about_team(viewer: Viewer) -> list[str]:
    return [_("Who reports to me?")] if viewer.employee and viewer.employee.has_reports else []


def _about_rules(viewer: Viewer) -> list[str]:
    if not viewer.employee:
        return []
    # A formula over pay alone usually defines a rate, and its heading names something else.
    rules = Rule.objects.visible_to(viewer).formulas().filter(variables__has_key="leave", unit=Rule.Unit.MONEY)
    rules = rules.filter(chunk__version__document__in=Document.objects.applying_to(viewer))
    titles = rules.order_by("status", "pk").values_list("title", flat=True)[:MOST]
    topics = list(filter(None, map(_topic, titles)))
    return [_("How much would I get for %(topic)s?") % {"topic": topic} for topic in topics[:2]]


def _about_policies(viewer: Viewer) -> list[str]:
    """The most distinctive subjects first: one whose words run through the library may get choices, not an answer."""
    versions = Version.objects.in_force().filter(document__in=Document.objects.applying_to(viewer))
    chunks = Chunk.objects.filter(version__in=versions).order_by("position", "version_id")
    topics, passages_with = list[str](), Counter[str]()
    for headings, text in chunks.values_list("headings", "text")[:PASSAGES_READ]:
        # A heading that its own text repeats names a subject; one like "Before you go" does not.
        topics += [topic for topic in map(_topic, headings) if topic and topic.casefold() in text.casefold()]
        passages_with.update(set(_words(" ".join([*headings, text]))))
    topics.sort(key=lambda topic: sum(passages_with[word] for word in _words(topic)))
    return [_("What does the handbook say about %(topic)s?") % {"topic": topic} for topic in topics]


def _words(text: str) -> list[str]:
    return re.findall(r"\w+", text.casefold())


def _topic(heading: str) -> str:
    """The heading as it would stand in a sentence. One word ("Scope") or a whole sentence makes a poor question."""
    words = heading.lstrip("0123456789.) ").rstrip(":.").split()
    if not 2 <= len(words) <= 5 or heading.endswith("?"):
        return ""
    shouted = heading.isupper()
    return " ".join(word.lower() if shouted or word.istitle() or word[1:].islower() else word for word in words)
