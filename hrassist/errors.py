class Refusal(Exception):
    """Input that cannot be used. The message is one sentence for the person who gave it, and names the cause."""


class Interrupted(Refusal):
    """Work that could not go on this time. It says nothing about the input."""


class Held(Refusal):
    """An import that can be read but is implausible. Nothing is applied until HR accepts it.

    Each importer lists its reasons in `plan.holds`, as sentences for HR, and raises this unless it is a dry run or was
    given `accept=True`. A command then exits 3, an upload asks for a tick, and a sync waits for a decision.
    """

    EXIT_CODE = 3

    def __init__(self, file: str, reasons: list[str]) -> None:
        super().__init__(f"{file} is held for HR, and nothing was imported. {' '.join(reasons)}")
        self.file, self.reasons = file, reasons
