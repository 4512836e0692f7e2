"""What a domain agent is made of: a persona, typed tools, and the kinds of request it takes."""

import inspect
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from enum import Enum, StrEnum, auto
from typing import Any, get_type_hints
from uuid import UUID

from django.utils.functional import cached_property
from django_stubs_ext import StrOrPromise
from pydantic import BaseModel, ConfigDict, Field, create_model

from agents.core.candidates import Candidate, Choice
from agents.core.cards import Card, CardKind, OnCard
from agents.core.understanding import Understanding
from agents.models import Outcome, Proposal
from agents.tools.charts import Chart
from hrassist.employees.access import Viewer
from hrassist.errors import Refusal
from policies import answers

Event = tuple[str, dict[str, Any]]
# The key under which a result's memory holds its card's arguments, by the tool's name.
OPEN_CARD = "card"


@dataclass(frozen=True)
class ToolContext:
    """Who is asking, and where. It comes from the run, so nothing in a prompt can change who is acting."""

    viewer: Viewer
    # The number to give this tool's first citation; sources are numbered through the whole run.
    first_source: int = 1
    # A language model can choose among passages, so it is shown more of them.
    is_for_model: bool = False
    # The chunks that this run has already shown.
    shown: frozenset[int] = frozenset()
    # The employee's own words, for a tool that must not take a reasoner's word for what was said.
    message: str = ""
    conversation_id: UUID | None = None


class Citation(BaseModel):
    document: str
    section: str
    quote: str
    passage: str
    url: str
    chunk_id: int
    # Such as the day from which a version that is not yet in force applies.
    note: str = ""
    # The passage was read from a scan.
    is_recognised: bool = False


class Option(BaseModel):
    """One thing that the employee can say yes to."""

    # Plain text for the button, such as "Tue 5 Jan at 10:00".
    label: str
    # Given out by the API beside the label. With `start` (ISO 8601 in the asker's zone), "the Tuesday one" chooses it.
    shown: dict[str, Any] = {}
    # For the action alone.
    details: dict[str, Any] = {}
    # Short phrases that choose this option, beside its number: "with the transcript".
    wordings: list[str] = []


class Offer(BaseModel):
    """What becomes a Proposal when the run ends."""

    # One word, such as "meeting". A new offer replaces the conversation's earlier ones of its kind.
    kind: str = Field(min_length=1, max_length=Proposal.MAX_KIND_CHARACTERS)
    # The name of one of an agent's `actions`.
    action: str
    options: list[Option]


class Standing(StrEnum):
    """What a result means for the work that follows. Its `Outcome` is what it means for the employee."""

    # It settles the request unless it is "not found", after which the next candidates are offered.
    ORDINARY = "ordinary"
    # Not found, and nothing else should be offered: the right clause is known, but a figure is missing.
    CONCLUSIVE = "conclusive"
    # The call itself was wrong, and the observation says how.
    BAD_CALL = "bad_call"


class Result(BaseModel):
    """What a tool saw. Tools change nothing themselves, so a step can safely be taken twice."""

    model_config = ConfigDict(extra="forbid")

    observation: str
    outcome: Outcome = Outcome.ANSWERED
    # The same, worded for the employee in Markdown. Empty when the result only leads to another step.
    reply: str = ""
    citations: list[Citation] = []
    # The addresses that the tool vouches for. No other Markdown link in an answer can be clicked.
    links: list[str] = []
    chart: Chart | None = None
    card: Card | None = None
    # What the employee can pick from. `reply` names them too.
    choices: list[Choice] = []
    # What a next step or a follow-up question may refer back to.
    memory: dict[str, Any] = {}
    # Audit entries, written in the transaction that stores the step.
    events: list[Event] = []
    # The employee is shown `reply` with it word for word, whichever reasoner is at work.
    offer: Offer | None = None
    # Actions that need no yes, by name and with their details. They run in the transaction that stores the step.
    effects: list[Event] = []
    # The part of `reply` that is HR's message about something switched off. The answer carries it word for word.
    notice: str = ""
    # From a screen: Markdown that follows the answer, whatever that turns out to be.
    footnote: str = ""
    standing: Standing = Standing.ORDINARY
    # A refusal of something that HR can do, so a case is offered with it.
    needs_hr: bool = False

    @classmethod
    def say(cls, outcome: Outcome, reply: str, **more: Any) -> "Result":
        return cls(outcome=outcome, observation=reply, reply=reply, **more)

    @classmethod
    def bad_call(cls, observation: str) -> "Result":
        return cls(outcome=Outcome.NOT_FOUND, observation=observation, standing=Standing.BAD_CALL)


@dataclass(frozen=True)
class ActionContext:
    viewer: Viewer
    # The same for every attempt at one proposal: an idempotency key.
    key: str
    run_id: UUID
    conversation_id: UUID


class Unavailable(Refusal):
    """The chosen option is no longer possible. `instead` is a reply with a new offer, if there is one to make."""

    def __init__(self, message: str, instead: Result | None = None) -> None:
        super().__init__(message)
        self.instead = instead


# Changes the world, given an option's details. It runs in a transaction, checks everything again, and audits.
Action = Callable[[ActionContext, dict[str, Any]], Result]


class Privacy(Enum):
    """What review hides of a step's output, and leaves out of search, until the reviewer gives a reason."""

    # Every word and figure.
    PRIVATE = auto()
    # Figures that no cited passage holds, and the private fields of the people in `Result.memory["people"]`.
    FIGURES = auto()
    # The private fields among those that the record query in the argument `query` names.
    BY_FIELD = auto()
    # Nothing but who asked.
    OPEN = auto()


@dataclass(frozen=True)
class SkillStep:
    """Lets a skill repeat a tool. Only for a tool that reads, and never offers or does anything."""

    # The step as HR reads it in the skill: "Search the policies".
    label: StrOrPromise


@dataclass(frozen=True)
class Tool:
    """A function `(context, **arguments) -> Result`. Its signature is its schema and its docstring its description."""

    function: Callable[..., Result]
    # False for a tool that makes up for something that a language model does by itself.
    is_for_model: bool = True
    # Arguments whose figures go into a calculation, and so need a source themselves.
    operands: tuple[str, ...] = ()
    # Arguments that only the built-in reasoner has a use for.
    hidden: tuple[str, ...] = ()
    # The step as a transcript names it: "Searched the policies". By default, the function's name.
    label: StrOrPromise = ""
    privacy: Privacy = Privacy.PRIVATE
    skill_step: SkillStep | None = None
    # It answers its argument `question` from the policies, so HR's approved answer to that question comes first.
    answers_from_policies: bool = False
    # It returns passages whether or not they answer the question.
    is_search: bool = False
    card: CardKind | None = None

    @property
    def name(self) -> str:
        return self.function.__name__

    @property
    def description(self) -> str:
        return inspect.getdoc(self.function) or ""

    @cached_property
    def hints(self) -> dict[str, Any]:
        return get_type_hints(self.function, include_extras=True)

    @cached_property
    def defaults(self) -> dict[str, Any]:
        """For each argument. An ellipsis stands for none."""
        parameters = list(inspect.signature(self.function).parameters.values())[1:]
        return {item.name: ... if item.default is item.empty else item.default for item in parameters}

    @cached_property
    def on_card(self) -> dict[str, OnCard]:
        notes = ((name, note) for name in self.defaults for note in getattr(self.hints[name], "__metadata__", ()))
        return {name: note for name, note in notes if isinstance(note, OnCard)}

    @cached_property
    def required(self) -> list[str]:
        """The arguments that the card asks for while they are empty."""
        return [name for name, note in self.on_card.items() if note.required or self.defaults[name] is ...]

    @cached_property
    def arguments(self) -> type[BaseModel]:
        fields: dict[str, Any] = {name: (self.hints[name], default) for name, default in self.defaults.items()}
        for name in self.required:
            fields[name] = (self.hints[name] | None, None if self.defaults[name] is ... else self.defaults[name])
        return create_model(self.name, __config__=ConfigDict(extra="forbid", coerce_numbers_to_str=True), **fields)


@dataclass(frozen=True)
class Call:
    tool: str
    arguments: dict[str, Any]


@dataclass(frozen=True)
class Request:
    """One part of a message, as the ranker and the built-in reasoner hand it to an agent."""

    viewer: Viewer
    text: str
    understood: Understanding = field(default_factory=Understanding)
    # The memory of the turn that this one leans on ("and his email?"), and what was asked there. Else both are empty.
    earlier: dict[str, Any] = field(default_factory=dict)
    before: str = ""
    # The values of the candidate that is being carried out.
    chosen: dict[str, Any] = field(default_factory=dict)

    # Django's, since on Python 3.11 the standard one has one lock for all instances, and searches would take turns.
    @cached_property
    def clauses(self) -> list[answers.Clause]:
        """The passages that may answer it, best first. The search runs once, however many agents ask."""
        return answers.clauses_for(self.viewer, self.text, self.before, self.earlier.get("chunk"))

    def open_card(self, tool: str) -> dict[str, Any]:
        """The arguments on this tool's card, edits included, if the request follows up on one. Amend and call again."""
        return open_card(self.earlier, tool)


def open_card(memory: dict[str, Any], tool: str) -> dict[str, Any]:
    return dict(memory.get(OPEN_CARD, {}).get(tool, {}))


# Given the results so far for a request, all of them answered: a thought, with the next call or a reply to give.
# None ends the work, and the last result is then the reply.
NextAction = Callable[[Request, Sequence[Result]], tuple[str, Call | Result] | None]


@dataclass(frozen=True)
class Intent:
    """A kind of request, which `next_action` handles.

    One that ships is named after a label of the training data, and needs no examples.
    Any other is found by the meaning of its examples.
    """

    name: str
    # It finishes the sentence "This is …".
    description: str
    examples: Sequence[str]
    next_action: NextAction
    # What it could do for a request, after permissions. By default one thing, named by the description.
    candidates: Callable[[Request], Sequence[Candidate]] | None = None
    # Its candidates' fits are their odds, whatever the label: HR's approved answers, for one.
    ranks_itself: bool = False
    # Its replies go out as they are: when it has the best candidate, no language model takes part.
    is_verbatim: bool = False
    # A candidate may answer several questions at once, so a message for which it has a sure one is not split.
    spans_parts: bool = False
    # Its candidates can be found by their words alone, on a machine without the reader.
    works_unread: bool = False


@dataclass(frozen=True)
class Agent:
    name: str
    persona: str
    tools: Sequence[Tool]
    intents: Sequence[Intent] = ()
    # False while the company has nothing for it to work on; a model is then not told about it.
    is_in_use: Callable[[], bool] = lambda: True
    # No reasoner can call these: only a confirmed proposal or a result's `effects` reaches them.
    actions: Sequence[Action] = ()
    # The switch that governs its tools, intents and actions: a `Feature`, or a name from `switches.declare`.
    feature: str | None = None
    # Beside its steps in the chat. By default, its name.
    label: StrOrPromise = ""
    # What the dashboard files its answers under. By default, its label.
    topic: StrOrPromise = ""
    # Of its actions, and of the replies that it gives without a tool. Each tool declares its own.
    privacy: Privacy = Privacy.PRIVATE
