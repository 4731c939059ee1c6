"""The program that runs beside a student's. It uses the standard library alone, and nothing else
of ARCHIE is in its reach."""
