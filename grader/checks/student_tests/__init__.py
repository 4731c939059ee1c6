"""The check of `student_tests`: a student's own tests, tried on the reference and its faults."""
