"""Grading one submission: the unit of work that every command shares."""
