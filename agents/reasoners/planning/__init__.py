"""The plan step that both reasoners share: a message is split into parts, and each is routed to an agent."""
