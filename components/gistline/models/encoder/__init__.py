"""A pretrained transformer under a linear head, frozen or fine-tuned."""
