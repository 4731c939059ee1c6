"""The warm server for Python workers, and for commands in any language."""
