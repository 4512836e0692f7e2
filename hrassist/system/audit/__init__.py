"""The tamper-evident trail of who did and saw what."""
