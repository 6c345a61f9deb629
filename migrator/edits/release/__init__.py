"""Edits to a whole tokenizer folder that keep all of its files in agreement."""
