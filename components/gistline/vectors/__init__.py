"""Word vectors, and the linear head that classifies a vector. Predicting needs only NumPy."""
