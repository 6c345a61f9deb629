"""The jobs, as typed functions. Each is a short walk from files or a preset to a result."""
