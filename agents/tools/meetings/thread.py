"""What a follow-up about meetings may refer to, beside the values on an open card."""

from datetime import datetime
from typing import Any, Literal

from pydantic import BaseModel, ValidationError

from agents.tools.base import OPEN_CARD

# The reasoner forgets these keys of a memory once the question has been answered.
FOR_ONE_TURN = ("unsettled", "namesakes")


class Thread(BaseModel):
    # "move" and "cancel" wait to hear which meeting. "settled" follows a list or a booking.
    stage: Literal["book", "move", "cancel", "settled"] = "book"
    offered: list[tuple[datetime, datetime]] = []
    # The meetings spoken of, in the order shown, and the message that said where one of them should go.
    meetings: list[int] = []
    to: str = ""
    # The name that was asked about, and the ids of those whom it fits.
    unsettled: str = ""
    namesakes: list[str] = []

    @classmethod
    def of(cls, memory: dict[str, Any]) -> "Thread":
        try:
            return cls.model_validate(
                memory.get("meeting", {}) | {key: memory[key] for key in FOR_ONE_TURN if key in memory}
            )
        except ValidationError:
            return cls()

    @property
    def memory(self) -> dict[str, Any]:
        """It closes the open card, unless the same result brings one."""
        own = self.model_dump(mode="json", exclude_defaults=True)
        return {**{key: own.pop(key) for key in FOR_ONE_TURN if key in own}, "meeting": own, OPEN_CARD: {}}
