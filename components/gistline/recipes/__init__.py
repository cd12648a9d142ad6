"""The classic recipes. Each module has a `run` that prints its figures beside the known ones."""
