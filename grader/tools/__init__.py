"""What staff do beside grading, one command each."""
