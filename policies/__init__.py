"""The company's documents: read, indexed, searched, quoted and turned into rules."""
