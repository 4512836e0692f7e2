"""Employee records, who may see what, and the typed queries over them."""
