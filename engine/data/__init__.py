"""Where examples come from: worlds with a known truth, tables and images."""
