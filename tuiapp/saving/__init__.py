"""Work that outlasts the screen: commands, exported files and saved state."""
