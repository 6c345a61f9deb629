"""A model's weights, grown to fit a release's tokens."""
