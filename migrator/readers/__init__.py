"""What each consumer makes of a folder, as one neutral Reading."""
