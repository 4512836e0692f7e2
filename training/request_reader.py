"""Trains the request reader: one encoder with a head for each thing that a label says."""

import random
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from pathlib import Path

import numpy as np
import torch
from django.conf import settings
from torch import Tensor, nn
from torch.nn import functional

from hrassist.ml import encoders
from hrassist.ml.encoders import adapter, requests
from hrassist.ml.encoders.cache import TOKENIZER, prepare
from hrassist.ml.encoders.checkpoint import Checkpoint
from hrassist.ml.encoders.download import original_files
from hrassist.ml.encoders.tokens import TextTokenizer, Token
from training import fitting, request_examples
from training.check import FIELDS
from training.companies import Company
from training.messages import Message, Part, is_held_out_source
from training.network import Network, Tokens
from training.request_examples import Example, label_of

LEARNING_RATE = 1.5e-3
SMOOTHING = 0.01
# The weights of the losses beside the label's.
OPTIONS, ROLES, PASSAGES = 0.7, 0.5, 0.5
PASSAGE_SCALE = 20.0
IGNORED = -100
# A company's own columns are classed as one of these two, and told apart by their names' vectors.
BALANCE, COLUMN = "balance", "column"
FIELD_CLASSES = [*sorted(FIELDS), BALANCE, COLUMN]
ROLES_WITH_A_FIELD = ("is", "not", "above", "at_least", "below", "at_most", "during")


@dataclass(frozen=True)
class Recipe:
    model: str
    rank: int
    epochs: int


@dataclass(frozen=True)
class Row:
    """An example with what each head should say of it."""

    tokens: Tokens
    source: str
    # By head: the right class, and the classes that its label allows.
    choices: dict[str, tuple[int, tuple[int, ...]]]
    # For each token of the message. Empty where its spans are not marked.
    roles: list[int]
    fields: list[int]
    # For each token: 1 if a span begins there, and 1 if a part does.
    begins: list[tuple[int, int]]
    show: list[int] | None
    # Whether it is about each of these columns.
    columns: dict[str, bool]
    windows: list[int]


class Classes:
    """What the heads choose among, as found in the data."""

    def __init__(self, messages: Sequence[Message], companies: dict[str, Company]) -> None:
        self.companies = companies
        values: dict[tuple[str, str], set[str]] = defaultdict(set)
        parts = [(item.source, item.part) for item in request_examples.epoch(messages, random.Random(0)) if item.part]
        for source, part in parts:
            for option in part.options.keys() - {"lang", "show"}:
                values[label_of(part), option] |= {"", self.value(source, part, option)}
        # By label and option.
        self.allowed = {key: sorted(found) for key, found in sorted(values.items())}
        self.with_spans = {part.label for _, part in parts if part.spans} - {"policy", "none"}
        self.roles = ["", *sorted({span.role for _, part in parts for span in part.spans})]
        self.of_head = {"label": sorted({label_of(part) for _, part in parts}), "follows": ["no", "yes"]}
        for (_, option), found in self.allowed.items():
            self.of_head[option] = sorted({*self.of_head.get(option, ()), *found})
        shown = {name for _, part in parts for name in part.options.get("show", "").split(",")}
        self.general_columns = sorted(name for name in shown if name.startswith((f"{BALANCE}:", f"{COLUMN}:")))

    def value(self, source: str, part: Part, option: str) -> str:
        value = part.options.get(option, "")
        return self.field(source, value) if value and (part.label, option) == ("record", "by") else value

    def field(self, source: str, name: str) -> str:
        company = self.companies.get(source)
        headers = {header: field for field, header in company.standard.items()} if company else {}
        if name in FIELDS or name in headers:
            return headers.get(name, name)
        return BALANCE if name.startswith(f"{BALANCE}:") or (company and name in company.balances) else COLUMN

    def row(self, example: Example, tokenizer: TextTokenizer, rng: random.Random) -> Row:
        tokens, ids, types = requests.framed(tokenizer, example.text, example.before)
        part, source, choices = example.part, example.source, dict[str, tuple[int, tuple[int, ...]]]()
        if example.before and example.follows is not None:
            choices["follows"] = (int(example.follows), (0, 1))
        starts = {span.start for span in part.spans} if part else set()
        begins = [(int(token.start in starts), int(token.start in example.part_starts)) for token in tokens]
        if part is None:
            return Row((ids, types), source, choices, [], [], begins, None, {}, [])
        labels = self.of_head["label"]
        choices["label"] = (labels.index(label_of(part)), tuple(range(len(labels))))
        for (label, option), allowed in self.allowed.items():
            if label == label_of(part) and (value := self.value(source, part, option)) in allowed:
                index = self.of_head[option].index
                choices[option] = (index(value), tuple(map(index, allowed)))
        roles, fields = self._tags(source, part, tokens)
        show, columns = None, {}
        if part.label == "record":
            shown = list(filter(None, part.options.get("show", "").split(",")))
            show = [FIELD_CLASSES.index(self.field(source, name)) for name in shown]
            compared = [span.argument.partition("=")[0] for span in part.spans if span.role in ROLES_WITH_A_FIELD]
            columns = self._columns(source, {*shown, *compared, part.options.get("by", "")}, rng)
        # Where a held-out company's answers lie stays unknown, so that the weights can be fitted on it.
        is_taught = source in self.companies and not is_held_out_source(source)
        windows = self.companies[source].answering(part) if is_taught else []
        return Row((ids, types), source, choices, roles, fields, begins, show, columns, windows)

    def _tags(self, source: str, part: Part, tokens: Sequence[Token]) -> tuple[list[int], list[int]]:
        if part.label not in self.with_spans:
            return [], []
        roles, fields = [0] * len(tokens), [IGNORED] * len(tokens)
        for span in part.spans:
            for at, token in enumerate(tokens):
                if span.start <= token.start < span.start + len(span.words):
                    roles[at] = self.roles.index(span.role)
                    if span.role in ROLES_WITH_A_FIELD and span.argument:
                        fields[at] = FIELD_CLASSES.index(self.field(source, span.argument.partition("=")[0]))
        return roles, fields

    def _columns(self, source: str, named: set[str], rng: random.Random) -> dict[str, bool]:
        if "all" in named or "balances" in named:
            return {}
        if company := self.companies.get(source):
            own = company.balances | company.columns
            return {rng.choice([header, said]): header in named for header, said in own.items()}
        # Two general names can mean the same, so only those of the other kind count as wrong.
        kinds = {name.partition(":")[0] for name in named}
        others = [name for name in self.general_columns if name.partition(":")[0] not in kinds]
        names = [*sorted(named.intersection(self.general_columns)), *rng.sample(others, min(len(others), 2))]
        return {name.partition(":")[2]: name in named for name in names}


class Reader(fitting.Learner):
    def __init__(self, checkpoint: Checkpoint, rank: int, classes: Classes) -> None:
        super().__init__()
        self.classes, self.network = classes, Network(checkpoint, rank)
        width = checkpoint.config["hidden_size"]
        # The classes of the heads that judge the whole message, and of those that judge each token.
        self.names = {**classes.of_head, "show": FIELD_CLASSES, requests.COLUMN: [""] * width}
        self.token_names = {"role": classes.roles, "field": FIELD_CLASSES, "begins": ["span", "part"]}
        self.whole = list(self.names)
        self.of_message = nn.ModuleList(nn.Linear(width, len(names)) for names in self.names.values())
        self.of_token = nn.ModuleDict({head: nn.Linear(width, len(names)) for head, names in self.token_names.items()})
        self.attention = nn.Parameter(torch.zeros(len(self.whole), width))
        with torch.no_grad():
            self._head(requests.COLUMN).weight.copy_(1.5 * torch.eye(width))
            self._head("show").bias.fill_(-3)
            self.of_token["begins"].bias.fill_(-4)
            self.of_token["role"].bias[0] = 4

    def _head(self, name: str) -> nn.Linear:
        head = self.of_message[self.whole.index(name)]
        assert isinstance(head, nn.Linear)
        return head

    def loss(self, batch: Sequence[Row]) -> Tensor:
        states, is_token = self.network([row.tokens for row in batch])
        shares = (states @ self.attention.T).masked_fill(~is_token[..., None], -1e4).softmax(1)
        pooled = functional.dropout(shares.mT @ states, 0.1, self.training).unbind(1)
        logits = {head: self._head(head)(pooled[at]) for at, head in enumerate(self.whole)}
        vectors = functional.normalize((states * is_token[..., None]).sum(1))
        total = self._of_choices(batch, logits) + self._of_tokens(batch, states[:, 1:])
        for at, row in enumerate(batch):
            if row.show is not None:
                wanted = torch.zeros(len(FIELD_CLASSES))
                wanted[row.show] = 1
                total = total + OPTIONS * _yes_or_no(logits["show"][at], wanted)
            if row.columns:
                names = torch.stack([_name_vector(name) for name in row.columns])
                scores = names @ logits[requests.COLUMN][at] + requests.COLUMN_OFFSET
                total = total + OPTIONS * _yes_or_no(scores, torch.tensor([*map(float, row.columns.values())]))
            if row.windows:
                scores = torch.from_numpy(self.classes.companies[row.source].vectors) @ vectors[at] * PASSAGE_SCALE
                total = total + PASSAGES * (scores.logsumexp(0) - scores[row.windows].logsumexp(0))
        return total

    def _of_choices(self, batch: Sequence[Row], logits: dict[str, Tensor]) -> Tensor:
        total = torch.zeros(())
        for head in self.classes.of_head:
            if not (rows := [at for at, row in enumerate(batch) if head in row.choices]):
                continue
            wanted = np.zeros((len(rows), logits[head].shape[1]), dtype=np.float32)
            for place, at in enumerate(rows):
                right, allowed = batch[at].choices[head]
                wanted[place, list(allowed)] = SMOOTHING / len(allowed)
                wanted[place, right] += 1 - SMOOTHING
            shares = torch.from_numpy(wanted)
            loss = functional.cross_entropy(logits[head][rows].masked_fill(shares == 0, -1e4), shares, reduction="sum")
            total = total + loss * (1 if head == "label" else OPTIONS)
        return total

    def _of_tokens(self, batch: Sequence[Row], states: Tensor) -> Tensor:
        roles, fields = np.full((2, *states.shape[:2]), IGNORED)
        begins, counts = np.zeros((2, *states.shape[:2], 2), dtype=np.float32)
        for at, row in enumerate(batch):
            roles[at, : len(row.roles)], fields[at, : len(row.fields)] = row.roles, row.fields
            begins[at, : len(row.begins)] = row.begins
            counts[at, : len(row.roles), 0], counts[at, 1 : len(row.begins), 1] = ROLES, 1
        total = functional.binary_cross_entropy_with_logits(
            self.of_token["begins"](states), torch.from_numpy(begins), torch.from_numpy(counts), reduction="sum"
        )
        for head, wanted, weight in (("role", roles, ROLES), ("field", fields, ROLES / 2)):
            logits = self.of_token[head](states).flatten(0, 1)
            total = total + weight * functional.cross_entropy(
                logits, torch.from_numpy(wanted).flatten(), reduction="sum"
            )
        return total

    def save(self, path: Path) -> None:
        """Each label gets heads of its own, named `label.option`, with the values that it allows."""

        def stored(linear: nn.Module, every: list[str], kept: list[str] | None = None) -> adapter.Head:
            rows = [every.index(name) for name in kept] if kept else list(range(len(every)))
            weight, bias = (value.numpy()[rows] for value in linear.state_dict().values())
            return adapter.Head(kept or every, weight, bias)

        shared = {head: head for head in ("label", "follows", "show", requests.COLUMN)}
        heads = {head: stored(self._head(head), self.names[head]) for head in shared}
        for (label, option), allowed in self.classes.allowed.items():
            heads[f"{label}.{option}"] = stored(self._head(option), self.classes.of_head[option], allowed)
            shared[f"{label}.{option}"] = option
        attention = self.attention.detach().numpy()[[self.whole.index(head) for head in shared.values()]]
        heads[adapter.ATTENTION] = adapter.Head(list(shared), attention, np.zeros(len(shared), dtype=np.float32))
        heads |= {head: stored(linear, self.token_names[head]) for head, linear in self.of_token.items()}
        adapter.write(path, self.network.adapters(), heads)


def _yes_or_no(logits: Tensor, wanted: Tensor) -> Tensor:
    return functional.binary_cross_entropy_with_logits(logits, wanted, reduction="sum")


@cache
def _name_vector(name: str) -> Tensor:
    return torch.from_numpy(encoders.embedder(settings.BASE_ENCODER).passages([name])[0])


def train(recipe: Recipe, messages: Sequence[Message], companies: dict[str, Company], work: Path) -> Path:
    base, _ = adapter.split(recipe.model)
    rng, classes = random.Random(0), Classes(messages, companies)
    tokenizer = TextTokenizer(prepare(base) / TOKENIZER)
    steps = []
    for _ in range(recipe.epochs):
        rows = [classes.row(example, tokenizer, rng) for example in request_examples.epoch(messages, rng)]
        steps += fitting.batches(rows, lambda row: len(row.tokens[0]), rng)
    torch.manual_seed(0)
    reader = Reader(Checkpoint(base, original_files(base)), recipe.rank, classes)
    return fitting.fit(reader, steps, LEARNING_RATE, recipe, work)
