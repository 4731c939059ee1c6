"""What markers decided at the desk: how it is stored, and how it changes a result."""
