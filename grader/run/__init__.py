"""Workers, their limits and their restarts. Nothing here knows an answer."""
