"""Runs in the student's worker, as a program like any other. `replay.py` says what it is for.

It has the standard library and the worker's own modules. Nothing that it reports is trusted.
"""
