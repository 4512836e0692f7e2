"""The reasoner that lets a language model choose each step through tool calls."""
