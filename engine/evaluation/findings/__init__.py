"""What can be wrong with a table, found before any model is fitted."""
