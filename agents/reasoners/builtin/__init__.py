"""The built-in reasoner. It needs no key, and sends nothing out of the machine."""
