"""Where features join a run, so that the loop need not know them.

An app adds its functions to these lists in its `loop_hooks` module, which is imported when Django starts.
"""

from collections.abc import Callable
from uuid import UUID

from agents.models import Run, Step
from agents.tools.base import Offer, Result, ToolContext

# Read each message before any reasoner does. An escalated result ends the run with its reply.
# Any other result makes the run private, and its `footnote` follows the answer.
screens: list[Callable[[str, ToolContext], Result | None]] = []
# What the employee is offered when the assistant could not help.
offers_of_help: list[Callable[[Run], Offer]] = []

# In the transaction that stores the step.
after_step: list[Callable[[Step], None]] = []
# With the id of a run that may have ended. It can come twice or, if a worker dies, never.
after_run: list[Callable[[UUID | str], None]] = []
# In the transaction that changes a run's thumb.
after_feedback: list[Callable[[Run], None]] = []
