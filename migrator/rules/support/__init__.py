"""What the rules share, and what runs them."""
