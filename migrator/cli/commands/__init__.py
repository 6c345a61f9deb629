"""One file a command, with its options and help. Each imports its job when it runs, so that start-up stays quick."""
