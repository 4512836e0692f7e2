"""How records get in: importers, previews, scheduled sync and the demo."""
