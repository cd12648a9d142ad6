"""A fitted model that loads, predicts and is scored without spaCy, torch or any file format."""
