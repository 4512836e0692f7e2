"""Import expenses: map the columns, read the rows, hold the implausible, store or undo. Start at `services`."""
