"""Verdicts and their sentences: pure functions of cases and observations."""
