"""Signing in, and the changes to accounts: roles, tokens, passwords, linking and leaving."""
