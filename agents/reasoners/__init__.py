"""Reasoners propose a run's next action, given its stored steps. `dispatch` chooses which one is asked."""
