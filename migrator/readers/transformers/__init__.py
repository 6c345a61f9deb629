"""How each supported transformers release reads a folder, predicted without importing transformers."""
