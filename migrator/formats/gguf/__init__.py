"""GGUF files: the header that holds the tokenizer, and never the tensors after it."""
