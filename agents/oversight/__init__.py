"""How people watch over the assistant and take over from it."""
