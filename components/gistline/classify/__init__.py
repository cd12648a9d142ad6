"""What all classifiers share: targets, folds, a linear head, the readout and metrics."""
