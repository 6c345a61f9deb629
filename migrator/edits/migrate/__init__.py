"""From legacy files to the unified config, with no change for any loader."""
