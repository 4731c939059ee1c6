"""For each type, a generator that draws, lists, varies and shrinks its values.

Generators work on *natives*: values as the instructor's Python sees them, since `requires` is asked
of each many times. Only what is going to be run is made into a `Value`.
"""
