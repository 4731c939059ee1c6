"""Verdicts: pure functions of cases and observations."""
