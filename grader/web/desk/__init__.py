"""`archie mark`: the page at which staff mark a graded class by hand."""
