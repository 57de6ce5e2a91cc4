"""Textual screens: the one that shows any lab, and its dialogs."""
