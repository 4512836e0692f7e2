"""HR's corrections, and the approved answers that are given again to the same question."""
