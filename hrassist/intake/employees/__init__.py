"""Import employees: read the table, propose a mapping, plan the changes, apply them. Start at `services`."""
