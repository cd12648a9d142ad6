"""Text to term ids: cleaning, tokens, lemmas and stop words. Knows nothing of labels or Docs."""
