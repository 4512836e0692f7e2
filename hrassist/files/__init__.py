"""Reading files as people save them: tables, text and archives. No models."""
