"""Trains and saves SetFit: `python setfit_peer.py BASE_MODEL ROWS.jsonl FOLDER`."""

import json
import sys
from pathlib import Path

from datasets import Dataset
from setfit import SetFitModel, Trainer, TrainingArguments

base_model, source, folder = sys.argv[1:]
rows = [json.loads(line) for line in Path(source).read_bytes().splitlines()]
dataset = Dataset.from_list([row | {"text": "query: " + row["text"]} for row in rows])
model = SetFitModel.from_pretrained(base_model, device="cpu")
arguments = TrainingArguments(
    output_dir=folder, batch_size=16, num_iterations=20, save_strategy="no", report_to="none"
)
Trainer(model=model, args=arguments, train_dataset=dataset).train()
model.save_pretrained(folder)
