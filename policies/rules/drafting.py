"""Drafts a version's rules when it is indexed."""

from policies import sentences
from policies.models import Rule, Version
from policies.rules import grammar


def draft_rules(version: Version) -> None:
    rules = []
    for chunk in version.chunks.all():
        lines = [line for line in chunk.text.split("\n") if line]
        for sentence in sentences.split(chunk.text):
            if (formula := grammar.read(sentence.text, lines[sentence.line])) is None:
                continue
            titles = [*reversed(chunk.headings), version.document.title]
            if leave := formula.variables.get("leave"):
                # Only the nearest heading: a section on one sort of leave must not inherit another from above.
                leave.named_in = [leave.label, titles[0], lines[sentence.line]]
            variables = {name: item.model_dump(exclude_defaults=True) for name, item in formula.variables.items()}
            rule = Rule(chunk=chunk, title=titles[0][:300], clause=sentence.text, expression=formula.expression)
            rule.variables = variables
            rules.append(rule)
    Rule.objects.bulk_create(rules)
