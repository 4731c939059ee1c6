"""`explore`: cases made from the interface's types, with the reference's answers.

`shapes` turns types and `rules` into things to draw, `plans` turn those into cases, `search`
tries many on the reference, and `choice` keeps the few that a student's time is spent on.
"""
