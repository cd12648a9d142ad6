"""A bidirectional LSTM over frozen word vectors."""
