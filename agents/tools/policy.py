"""The policy agent: finds the clause that answers, and quotes it."""

from collections.abc import Sequence
from typing import Annotated

from pydantic import StringConstraints

from agents.models import Outcome
from agents.tools.base import Agent, Call, Citation, Intent, Request, Result, Tool, ToolContext, examples
from agents.tools.markup import escape
from policies import answers, search
from policies.answers import Extract

PASSAGES_SHOWN = 3
NOT_FOUND = "I could not find that in the company's policies. HR can tell you."

Question = Annotated[str, StringConstraints(max_length=4000)]


def search_policies(context: ToolContext, question: Question) -> Result:
    """Search the company's policy documents. Returns the best passages, numbered for citing."""
    hits = search.search(context.viewer, question, PASSAGES_SHOWN)
    found = answers.extract(search.expand_query(context.viewer, question), hits)
    shown = [found] if found else []
    shown += [Extract(hit, 0, len(hit.passage)) for hit in hits if not found or hit != found.hit]
    citations = [cite(extract) for extract in shown]
    observation = list_sources(citations, context) or "No document matches."
    if found is None:
        return Result(outcome=Outcome.NOT_FOUND, observation=observation, reply=NOT_FOUND, citations=citations)
    topic = found.hit.headings[-1] if found.hit.headings else found.hit.document
    return Result(
        observation=observation,
        reply=f"{quoted(found.quote)} [{context.first_source}]",
        citations=citations,
        memory={"question": question, "topic": topic},
    )


def cite(extract: Extract) -> Citation:
    hit = extract.hit
    return Citation(
        document=hit.document,
        section=hit.section,
        quote=extract.quote,
        passage=hit.passage,
        url=hit.url.replace("#", f"&from={extract.start}&to={extract.end}#"),
        chunk_id=hit.chunk_id,
    )


def list_sources(citations: Sequence[Citation], context: ToolContext) -> str:
    return "\n\n".join(
        f"[{number}] {' › '.join(filter(None, (citation.document, citation.section)))}\n{citation.passage}"
        for number, citation in enumerate(citations, context.first_source)
    )


def quoted(text: str) -> str:
    return "\n".join(escape(line) for line in text.splitlines())


def in_context(request: Request) -> str:
    """The request as a question that stands alone."""
    if request.is_elliptical and "question" in request.earlier:
        return f"{request.text} {request.earlier['question']}"
    return f"{request.earlier['topic']}: {request.text}" if request.earlier.get("topic") else request.text


def look_up(request: Request, results: Sequence[Result]) -> tuple[str, Call] | None:
    if results:
        return None
    call = Call("search_policies", {"question": in_context(request)})
    return "I look for the clause that answers this, in the documents that the asker may read.", call


AGENT = Agent(
    name="policy",
    persona="Answers from the company's policy documents alone, and cites the clause.",
    tools=[Tool(search_policies)],
    intents=[
        Intent("policy", "a policy question", examples("policy"), look_up, fallbacks=("own_record", "people")),
        Intent("eligibility", "a question of who qualifies", examples("eligibility"), look_up),
    ],
)
