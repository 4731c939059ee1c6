"""ARCHIE, an autograder and diagnostics harness."""
