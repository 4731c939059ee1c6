"""Marking what courses mark besides answers: constructs, the recipe and students' own tests."""
