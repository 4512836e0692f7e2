"""What a follow-up about meetings may refer to, beside the values on an open card."""

from datetime import datetime
from typing import Any

from pydantic import BaseModel, ValidationError

from agents.tools.base import OPEN_CARD


class Thread(BaseModel):
    offered: list[tuple[datetime, datetime]] = []
    # The meetings spoken of, in the order shown.
    meetings: list[int] = []
    # The name that was asked about, and the ids of those whom it fits.
    unsettled: str = ""
    namesakes: list[str] = []
    # The ids on the card at that time. Once they differ, the question has been answered.
    beside: list[str] = []

    @classmethod
    def of(cls, memory: dict[str, Any]) -> "Thread":
        try:
            return cls.model_validate(memory.get("meeting", {}))
        except ValidationError:
            return cls()

    @property
    def memory(self) -> dict[str, Any]:
        """It closes the open card, unless the same result brings one."""
        return {"meeting": self.model_dump(mode="json", exclude_defaults=True), OPEN_CARD: {}}
