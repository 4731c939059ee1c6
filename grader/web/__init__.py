"""Pages that a server or a browser keeps up to date."""
