"""The ways to test an objective. Each gives one result of plain data, and no mark or sentence."""
