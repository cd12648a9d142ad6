"""Term ids to sparse matrices: n-grams, collocations, term limits and weighting."""
