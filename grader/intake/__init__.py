"""From what was handed in, in any shape, to each student's files under the names in the spec."""
