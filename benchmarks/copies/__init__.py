"""Invented classes with known copies in them, for the similarity benchmark."""
