"""The Hugging Face Hub, through huggingface_hub and its usual token and endpoint settings."""
