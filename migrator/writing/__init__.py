"""The one write path. Commands make a plan, and only this package touches the disk with it."""
