"""Saves the tiny pipeline that every later release must open, and the results it must give.

Run it only while format 1 is unreleased. After that, a new format gets a folder of its own.
"""

import json
from pathlib import Path

from gistline.data.read import read_dataset
from gistline.saving import FORMAT
from gistline.workflow.predict import predict
from gistline.workflow.storage import save_pipeline
from gistline.workflow.train import train_dataset

HERE = Path(__file__).parent
SAMPLE = HERE.parents[1] / "assets" / "sample.csv"
# Word and character n-grams, so that both ways of cutting a text are pinned.
SETTINGS = [
    {"ngrams": [1, 2], "tf": "log", "idf": "smooth", "scale_rows": True, "select": 300},
    {"tokens": "characters", "ngrams": [2, 3], "scale_rows": True, "select": 300},
]
ODD_TEXTS = ["", "I don’t like it<br />at ALL &amp; won't return!!!", "👍 3.5 stars", "很好"]


def main() -> None:
    if FORMAT != 1:
        raise SystemExit(f"This release writes format {FORMAT}. Keep the saved format 1 as it is.")
    dataset = read_dataset(SAMPLE)
    components = {"ngram_textcat": {"settings": SETTINGS}}
    nlp = train_dataset(dataset, "en", topics=3, tune=False, components=components)
    texts = [*dataset.texts[:: len(dataset) // 8], *ODD_TEXTS]
    result = predict(nlp, texts)
    expected = {
        "texts": texts,
        "predicted": result.predicted,
        "topic": result.topic,
        "scores": result.scores.astype(float).round(6).tolist(),
        "topics": result.topics.astype(float).round(6).tolist(),
    }
    save_pipeline(nlp, HERE / "format_1" / "pipeline")
    (HERE / "format_1" / "expected.json").write_text(json.dumps(expected, indent=1) + "\n")


if __name__ == "__main__":
    main()
