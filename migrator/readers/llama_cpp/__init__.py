"""What llama.cpp makes of a GGUF file."""
