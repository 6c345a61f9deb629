"""The files of a tokenizer folder, as bytes and as data."""
