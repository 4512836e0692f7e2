"""The plan step that both reasoners share: a message is split into parts, and the candidates for each are ranked."""
