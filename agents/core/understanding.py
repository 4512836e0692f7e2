"""What the request reader made of one part of a message. `training/data/README.md` explains each name in it."""

from pydantic import BaseModel


class Span(BaseModel):
    """Some words with a role: "next Friday" is a `when`."""

    role: str
    words: str
    start: int
    end: int
    odds: float = 1.0
    # For a comparison or a value: a standard field, "balance" or "column".
    field: str = ""


class Understanding(BaseModel):
    """Each figure is a probability. Whatever is very unlikely is left out."""

    # Empty on a machine without the reader.
    labels: dict[str, float] = {}
    # By label and option, as in "record.who": each value. The empty value means that the option is not said.
    options: dict[str, dict[str, float]] = {}
    # That a standard field, "all", "balances", "unknown", one "balance" or one other "column" is wanted.
    show: dict[str, float] = {}
    # That it is about one of the company's own balances or columns, by key.
    columns: dict[str, float] = {}
    spans: list[Span] = []

    def option(self, name: str) -> tuple[str, float]:
        """The likeliest value of an option such as "record.who", and its odds."""
        return max(self.options.get(name, {"": 1.0}).items(), key=lambda item: item[1])

    def marked(self, *roles: str) -> list[Span]:
        return [span for span in self.spans if span.role in roles]
