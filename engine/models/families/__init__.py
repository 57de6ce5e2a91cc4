"""The models that a report tries. Each takes any table, which it encodes from its training rows."""
