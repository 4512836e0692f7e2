"""An upload's way through the admin: its columns, questions, preview and confirmation."""
