"""First sign-ins, by email or by printed code."""
