"""Machine-learned models: the local encoders, and the client for a language model."""
