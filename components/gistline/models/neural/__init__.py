"""The torch training loop that the BiLSTM and the fine-tuned transformer share."""
