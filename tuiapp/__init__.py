"""The terminal front end: command line, text output and the full-screen app."""
