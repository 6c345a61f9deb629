"""A GGUF header with another tokenizer's tokens, roles and templates."""
