"""From a PATH on the command line to the tokenizer folders that it means."""
