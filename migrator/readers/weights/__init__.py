"""What a model's weights and config say of its tokens."""
