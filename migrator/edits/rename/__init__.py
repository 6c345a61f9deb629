"""Gives a token new text in every file, and keeps its id."""
