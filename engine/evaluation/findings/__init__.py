"""What can be wrong with a table. Nearly all of it is found before any model is fitted."""
