"""What students get: their part of a spec, starter files, a practice bank and ARCHIE itself."""
