"""One list of what waits for a person: as a page, in chat, and in a daily email."""
