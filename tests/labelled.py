"""Messages written as in the training data, for tests of what is done with a reading rather than of the reader."""

import pytest

from agents.core.understanding import Span, Understanding
from agents.reasoners.planning import reading
from hrassist.employees.fields import Kind, fields
from training.messages import parse_line


def understanding(part):
    """What a perfect reader would make of it. Name a company's own column by its key."""
    label = "policy" if part.label == "none" else part.label
    options = {f"{label}.{name}": {value: 1.0} for name, value in part.options.items() if name not in ("show", "lang")}
    shown = list(filter(None, part.options.get("show", "").split(",")))
    compared = [span.argument.partition("=")[0] for span in part.spans]
    if label == "record" and (by := part.options.get("by")):
        options["record.by"], compared = {_class_of(by): 1.0}, [*compared, by]
    spans = [
        Span(
            role=span.role, words=span.words, start=span.start, end=span.start + len(span.words), field=_class_of(name)
        )
        for span, name in zip(part.spans, compared, strict=False)
    ]
    columns = {name: 1.0 for name in (*shown, *compared) if _class_of(name) != name}
    show = {_class_of(name): 1.0 for name in shown}
    return Understanding(labels={label: 1.0}, options=options, show=show, columns=columns, spans=spans)


def _class_of(name):
    field = fields().get(name)
    return "balance" if field and field.kind == Kind.LEAVE else "column" if field and field.is_company_column else name


@pytest.fixture
def labelled(monkeypatch):
    """`labelled('> leave_request | make it [Friday](when)')` gives the plain message, which is then read just so."""
    splits, parts = {}, {}
    split, leans, understand = reading.split, reading.leans, reading.understand

    def teach(line):
        found = parse_line(line.lstrip(">! "))
        message = " ".join(part.text for part in found)
        splits[message] = [part.text for part in found]
        for part in found:
            parts[part.text] = (part, line.startswith("> ") or part.options.get("who") == "earlier")
        return message

    monkeypatch.setattr(reading, "split", lambda text, before: splits.get(text) or split(text, before))
    monkeypatch.setattr(reading, "leans", lambda text, before: parts[text][1] if text in parts else leans(text, before))
    monkeypatch.setattr(
        reading,
        "understand",
        lambda text, before: understanding(parts[text][0]) if text in parts else understand(text, before),
    )
    return teach
