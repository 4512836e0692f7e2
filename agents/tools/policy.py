"""The policy agent: finds the clause that answers, and quotes it."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import groupby
from typing import Annotated

from django.utils.translation import gettext_lazy as _
from pydantic import Field, StringConstraints

from agents.models import Outcome
from agents.tools.base import (
    Agent,
    Citation,
    Privacy,
    Result,
    SkillStep,
    Tool,
    ToolContext,
)
from agents.tools.markup import cited, escape, link, quoted_rows
from hrassist.text import numbers, sentences
from policies import answers, scope
from policies.answers import Extract, Finding
from policies.models import Chunk
from policies.search import Hit

NOT_FOUND = "I could not find that in the company's policies. HR can tell you."
DISPUTED = "The documents differ on this, so please ask HR which applies."
MAX_LINKS = 2
PASSAGES_FOR_MODEL = 6

Question = Annotated[str, StringConstraints(max_length=4000)]
ChunkIds = Annotated[list[Annotated[int, Field(ge=0, lt=2**63)]], Field(max_length=10)]


def search_policies(
    context: ToolContext, question: Question, before: Question = "", passages: ChunkIds | None = None
) -> Result:
    """Search the company's policy documents. Returns the best passages, numbered for citing."""
    # The ranker has searched already, and names the passages to quote.
    if passages:
        return result_of(answers.quote(context.viewer, question, before, passages), question, context)
    if not context.is_for_model:
        return result_of(answers.answer(context.viewer, question), question, context)
    # A second search is for what the first one missed, so its places go to passages not yet seen.
    finding = answers.answer(context.viewer, question, passages=PASSAGES_FOR_MODEL + len(context.shown))
    new = [hit for hit in finding.hits if hit.chunk_id not in context.shown][:PASSAGES_FOR_MODEL]
    result = result_of(replace(finding, hits=new), question, context)
    if finding.hits and not result.citations:
        result.observation = "There are no passages besides those already shown."
    return result


def cite(extract: Extract) -> Citation:
    hit = extract.hit
    return Citation(
        document=hit.document,
        section=extract.section,
        quote=extract.quote,
        passage=hit.passage,
        url=scope.citation_url(hit.document_id, hit.chunk_id, extract.start, extract.end),
        chunk_id=hit.chunk_id,
        note=f"applies from {numbers.day(hit.starts)}" if hit.starts else "",
        is_recognised=hit.is_recognised,
    )


def list_sources(citations: Sequence[Citation], context: ToolContext) -> str:
    return "\n\n".join(
        f"[{number}] {' › '.join(filter(None, (item.document, item.section, item.note)))}\n{item.passage}"
        for number, item in enumerate(citations, context.first_source)
    )


def quoted(extract: Extract) -> str:
    """The extract as Markdown: list items stay a list, and table rows a table."""
    passage, lines = extract.hit.passage, []
    for start, end in extract.spans:
        opens_item = passage[:start].rpartition("\n")[2] == "- "
        lines += ("- " * opens_item + passage[start:end]).split("\n")
    blocks = []
    for kind, group in groupby(lines, lambda line: "item" if line.startswith("- ") else sentences.is_table_row(line)):
        if kind is True:
            blocks.append(quoted_rows(group))
        elif kind == "item" and len(lines) > 1:
            blocks.append("\n".join(f"- {escape(line.removeprefix('- '))}" for line in group))
        else:
            blocks += [escape(line.removeprefix("- ")) for line in group]
    return "\n\n".join(blocks).strip()


def result_of(finding: Finding, question: str, context: ToolContext) -> Result:
    quoted_chunks = {extract.hit.chunk_id for extract in finding.extracts}
    unquoted = [Extract.whole(hit) for hit in finding.hits if hit.chunk_id not in quoted_chunks]
    citations = [cite(extract) for extract in (*finding.extracts, *unquoted)]
    observation = list_sources(citations, context) or "No document matches."
    memory: dict[str, object] = {"question": question, "chunk": None}
    if not finding.extracts:
        reply = NOT_FOUND
        if finding.hits and finding.confidence >= answers.NEAR_CONFIDENCE:
            reply += f" The nearest section is “{_name(finding.hits[0])}” [{context.first_source}]."
        return Result(
            outcome=Outcome.NOT_FOUND, observation=observation, reply=reply, citations=citations, memory=memory
        )

    paragraphs = [DISPUTED] if finding.is_disputed else []
    for place, extract in enumerate(finding.extracts):
        hit, text = extract.hit, quoted(extract)
        labels = [escape(hit.document)] if finding.is_disputed else [f"Also, under “{_name(hit)}”"] if place else []
        labels += [f"**From {numbers.day(hit.starts)}**"] if hit.starts else []
        opening = ", ".join(labels) + ":" if labels else ""
        gap = "\n\n" if text.startswith(("- ", "| ")) else " "
        paragraphs.append(cited(f"{opening}{gap}{text}", context.first_source + place).strip())
    best = finding.extracts[0]
    links = _links_in(best)
    return Result(
        observation=observation + "".join(f"\nLink: {text} {url}" for text, url in links),
        reply="\n\n".join([*paragraphs, *(link(text, url) for text, url in links)]),
        citations=citations,
        links=[url for _, url in links],
        memory=memory | {"chunk": best.hit.chunk_id},
    )


def _name(hit: Hit) -> str:
    return escape(hit.headings[-1] if hit.headings else hit.document)


def _links_in(extract: Extract) -> list[list[str]]:
    """The document's own links within the quoted words, where there is room: a form is often the whole answer."""
    links = Chunk.objects.filter(pk=extract.hit.chunk_id).values_list("links", flat=True).first() or []
    words = " ".join(extract.pieces)
    inside = [[text, url] for text, url in links if text in words and not url.startswith("mailto:")]
    return [item for item in inside[:MAX_LINKS] if len(extract) + MAX_LINKS * len("".join(item)) < 700]


AGENT = Agent(
    name="policy",
    label=_("Policy search"),
    topic=_("Policy questions with no source"),
    privacy=Privacy.OPEN,
    persona="Answers from the company's policy documents alone, and cites the clause.",
    tools=[
        Tool(
            search_policies,
            label=_("Searched the policies"),
            privacy=Privacy.OPEN,
            skill_step=SkillStep(_("Search the policies")),
            answers_from_policies=True,
            is_search=True,
            hidden=("before", "passages"),
        ),
    ],
)
