"""The BiLSTM and the transformer, and their training. The only place that imports torch.

`settings` does not, so that configs can be written and checked without it.
"""
