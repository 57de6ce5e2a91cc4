"""Reading tables as people really save them: bytes, then a grid of cells, then typed columns."""
