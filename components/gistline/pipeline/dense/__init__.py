"""What spaCy needs to know of the dense classifiers: an architecture, and word vectors."""
