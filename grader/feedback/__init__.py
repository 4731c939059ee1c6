"""What students and staff are told. It is written after the score, and cannot reach it."""
