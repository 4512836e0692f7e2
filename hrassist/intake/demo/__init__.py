"""The fictional company that `serve --demo` loads."""
