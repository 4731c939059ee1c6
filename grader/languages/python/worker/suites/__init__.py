"""The worker that runs an instructor's suite on its real framework.

The suite arrives compiled, with calls into `watching` added by `suites/rewriting.py`.
"""
