"""The default classifier: a self-tuned blend of linear models over weighted n-grams."""
