"""Format 2.0 of `tokenizer.json`, which tokenizers 1.0 saves. Measured on 1.0.1."""
