"""Microsoft Teams, through Microsoft's Teams SDK. Only `adapter` and `connector` need the extra `teams`."""
