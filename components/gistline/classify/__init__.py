"""Sparse matrices to label scores: solvers, Naive Bayes, tuning, calibration and evidence."""
