"""Word vectors, and the classifier of a text's mean vector. Predicting needs only NumPy."""
