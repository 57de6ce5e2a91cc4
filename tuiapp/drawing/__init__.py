"""Pure functions from numbers to lines of styled text, shared by the screen and text output."""
