"""Good answers that HR has saved as recipes for similar questions."""
