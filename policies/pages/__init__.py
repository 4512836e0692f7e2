"""What employees see of a document: the viewer and downloads."""
