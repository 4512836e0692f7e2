"""Reads a request's prose into a tool's typed arguments. A doubtful value stays empty, and the card asks for it.

Each module here is imported when Django starts, and gives an agent its intents with `registry.extend`.
"""
