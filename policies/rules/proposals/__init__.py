"""Rule drafts from the language model, for clauses that the grammar cannot read. Only a person starts this."""
