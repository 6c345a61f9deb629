"""Changes to a tokenizer: a folder in, a folder out, and nothing written."""
