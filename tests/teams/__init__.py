"""Stand-ins for Microsoft's side of Teams. None has been compared with the live service."""
