"""The preset language."""
