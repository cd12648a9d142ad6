"""Files to records and back, and splitting. This layer knows nothing of models or of spaCy."""
