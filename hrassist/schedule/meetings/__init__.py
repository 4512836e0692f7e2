"""Finding free times, and booked meetings with their invitations."""
