"""Saves the tiny pipelines of format 1 that every later release must open, and their results.

Run it with the package as it was at commit 7070f16. It only adds what is missing, so a saved
pipeline or result never changes. `format_1/pipeline` is an English pipeline of word n-grams,
character n-grams and topics, trained on tests/short_reviews.csv.
"""

import json
import string
import sys
import tempfile
from contextlib import chdir
from pathlib import Path

import spacy

import gistline
from gistline.saving import FORMAT

sys.path.append(str(Path(__file__).parents[1]))
from planted import chinese_reviews, reviews

FOLDER = Path(__file__).resolve().with_name("format_1")
CONTACTS = [
    "https://shop.example.com/good/room?id=12",
    "www.example.org/bad",
    "great.service@example.com",
    "@terrible_phone",
    "4111 1111 1111 1111",
    "+44 (0)7700 900123",
    "07700900123",
]
ODD_TEXTS = ["", "I don’t like it<br />at ALL &amp; won't return!!!", "👍 3.5 stars", "很好"]
CHINESE_FEATURES = [
    {"ngrams": [1, 2], "scale_rows": True},
    {"tokens": "characters", "ngrams": [1, 3], "scale_rows": True, "select": 400},
]
WORD2VEC = {"dimensions": 8, "passes": 20}
BERT = {"base_model": "tiny-bert", "settings": {"precision": "float32", "window": 64}}
DENSE = {
    "vectors": {"vector_textcat": {"word2vec": WORD2VEC}},
    "bilstm": {"bilstm_textcat": {"word2vec": WORD2VEC, "epochs": 6, "model": {"width": 8}}},
    "encoder": {"encoder_textcat": BERT},
    "transformer": {
        "transformer_textcat": BERT
        | {"epochs": 8, "settings": BERT["settings"] | {"learn_rate": 0.005}}
    },
}


def with_contacts(texts):
    """`texts`, of which every third ends in a link, address, handle or long number."""
    return [
        text if row % 3 else f"{text} {CONTACTS[row // 3 % len(CONTACTS)]}"
        for row, text in enumerate(texts)
    ]


def save_tiny_bert(folder, texts):
    """A BERT of random weights, which knows the words of `texts` and can spell any other."""
    import torch
    from transformers import BertConfig, BertModel, BertTokenizerFast

    letters = string.ascii_lowercase + string.digits
    words = {word.strip(".,") for text in texts for word in text.lower().split()}
    pieces = sorted({*words, *letters, *string.punctuation, *(f"##{letter}" for letter in letters)})
    pieces = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]", *pieces]
    folder.mkdir()
    (folder / "vocab.txt").write_text("\n".join(pieces))
    BertTokenizerFast.from_pretrained(folder, model_max_length=64).save_pretrained(folder)
    torch.manual_seed(0)
    shape = {"hidden_size": 16, "intermediate_size": 32, "max_position_embeddings": 64}
    config = BertConfig(vocab_size=len(pieces), num_hidden_layers=1, num_attention_heads=2, **shape)
    BertModel(config).save_pretrained(folder)


def train(name):
    if name == "chinese":
        texts, labels = chinese_reviews(210)
        components = {"ngram_textcat": {"settings": CHINESE_FEATURES}}
        return gistline.train(with_contacts(texts), labels, "zh", 3, False, components=components)
    texts, labels = reviews(210)
    # The base model has a relative path, which is all that the pipeline records of it.
    with tempfile.TemporaryDirectory() as place, chdir(place):
        save_tiny_bert(Path(BERT["base_model"]), texts)
        components = DENSE[name]
        return gistline.train(
            with_contacts(texts), labels, "en", 0, model=name, components=components
        )


def record(file, texts):
    """Write the results of the pipeline beside `file`, unless they are there."""
    if file.exists():
        return
    result = gistline.predict(spacy.load(file.with_name("pipeline")), texts)
    expected = {
        "texts": texts,
        "predicted": result.predicted,
        "scores": result.scores.astype(float).round(6).tolist(),
    }
    if result.topics.size:
        expected |= {"topic": result.topic, "topics": result.topics.astype(float).round(6).tolist()}
    file.write_text(json.dumps(expected, indent=1) + "\n")


def main():
    if FORMAT != 1:
        raise SystemExit(f"This release writes format {FORMAT}. Use the code of commit 7070f16.")
    english = [*with_contacts(reviews(21, seed=1)[0]), *CONTACTS, *ODD_TEXTS]
    chinese = [*with_contacts(chinese_reviews(21, seed=1)[0]), *CONTACTS, *ODD_TEXTS]
    record(FOLDER / "expected_contacts.json", english)
    for name in ["chinese", *DENSE]:
        if not (FOLDER / name).exists():
            gistline.save_pipeline(train(name), FOLDER / name / "pipeline")
        record(FOLDER / name / "expected.json", chinese if name == "chinese" else english)


if __name__ == "__main__":
    main()
