"""What every feature stands on: processes, the admin's frame, audit, mail, caches and switches."""
