"""The components of the dense classifiers: word vectors, the BiLSTM and transformers."""
