"""The spaCy side: components, tokenizer and corpus reader, as thin adapters around the models.

Every `Language()` in the environment imports `factories`, so this file imports nothing.
"""
