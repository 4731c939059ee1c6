"""Trying each guard and each language for real, to tell what holds on this machine."""
