"""The account and its roles, as stored. `hrassist.access.logins` changes them."""
