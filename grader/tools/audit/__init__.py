"""`archie audit`: which wrong programs still get full marks, and what would catch them."""
