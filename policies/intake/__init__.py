"""How files become documents: which document a file is, by command or upload."""
