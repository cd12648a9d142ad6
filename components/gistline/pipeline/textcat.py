"""Any classifier as a spaCy component. It sets `doc.cats`, and is scored on them."""

import json
from collections.abc import Iterable
from pathlib import Path
from typing import Any

import numpy as np
from spacy.training import Example

from gistline.classify.classifier import Classifier
from gistline.classify.targets import indicators
from gistline.data.dataset import Dataset
from gistline.pipeline.dense.vocab import set_vectors, with_vectors
from gistline.pipeline.docs import DocBatch
from gistline.pipeline.examples import to_dataset
from gistline.pipeline.extensions import FAMILIARITY, set_extension
from gistline.pipeline.trainable import Trainable
from gistline.runtime.doubt import USUAL_CERTAINTY, doubt_of
from gistline.runtime.evaluation import Evaluation
from gistline.runtime.prediction import Policy, Scores, prediction_of
from gistline.text.corpus import Corpus


class Textcat(Trainable[Classifier]):
    """Its spec says which classifier it fits and loads."""

    part = "classifier"

    @property
    def labels(self) -> tuple[str, ...]:
        """Sorted, and empty until it is trained."""
        return self._fitted.readout.decision.labels if self._fitted else ()

    @property
    def thresholds(self) -> dict[str, float]:
        """The labels that are predicted from a tuned score, and not only when they lead."""
        return self.fitted.readout.decision.thresholds

    @property
    def terms(self) -> list[str]:
        """The n-grams that it reads, if any."""
        return self.fitted.ngrams.terms if self.fitted.ngrams else []

    @property
    def chosen(self) -> list[dict[str, Any]]:
        """The blend of n-gram models. As the `settings` of a config, it skips tuning."""
        return self.fitted.ngrams.chosen if self.fitted.ngrams else []

    @property
    def word_vectors(self) -> Any:
        """The `WordVectors` that it reads, if any."""
        return self._fitted and self._fitted.word_vectors

    def annotate(self, batch: DocBatch) -> None:
        """Set `doc.cats` and `doc._.doubt`."""
        readout, labels = self.fitted.readout, self.labels
        scores, familiarities = self.fitted.score(self.as_in_training(batch))
        rows = scores.tolist(), familiarities.tolist(), readout.decision.certainty(scores).tolist()
        for doc, row, familiarity, certainty in zip(batch.docs, *rows, strict=True):
            doc.cats.update(zip(labels, row, strict=True))
            doc.user_data[FAMILIARITY] = familiarity
            is_blank = not (familiarity or doc.text.strip())
            is_unsure = certainty < USUAL_CERTAINTY
            doubt = doubt_of(is_blank, familiarity, readout.least_familiar, is_unsure)
            set_extension(doc, "doubt", doubt)

    def loss(self, corpus: Corpus, dataset: Dataset) -> float:
        """The mean log loss of a text's labels."""
        scores = np.concatenate([self.fitted.score(batch)[0] for batch in corpus.batches])
        right = indicators([row or () for row in dataset.labels], self.labels).to_scipy().toarray()
        chances = np.where(right, scores, 1 - scores if dataset.multilabel else 1)
        chances = chances[[row is not None for row in dataset.labels]]
        return float(-np.log(np.maximum(chances, 1e-9)).sum() / max(len(chances), 1))

    def score(self, examples: Iterable[Example], **options: Any) -> dict[str, Any]:
        """spaCy's own scorer counts unlabelled Docs as errors, and ignores tuned thresholds."""
        examples, decision = list(examples), self.fitted.readout.decision
        dataset, docs = to_dataset(examples), [example.predicted for example in examples]
        if not any(dataset.labels):
            return {"cats_score": None, "cats_macro_f": None, "cats_f_per_type": None}
        scores, policy = Scores.blank(len(docs), len(self.labels), 0), Policy(decision)
        scores.labels[:] = [[doc.cats.get(label, 0.0) for label in self.labels] for doc in docs]
        scores.familiarity[:] = [doc.user_data.get(FAMILIARITY, 0) for doc in docs]
        answers = policy.decide(dataset.texts, scores.labels, scores.familiarity)
        prediction = prediction_of(policy, scores, answers, [])
        results = Evaluation.of(dataset, prediction, decision).to_json(misclassified=False)
        if self._loss is not None:  # `spacy train` has fitted it, and these are its dev scores.
            self.nlp.meta["gistline"].setdefault("held_out", results | {"refitted": False})
        return under_spacys_names(results)

    def adopt(self, fitted: Classifier) -> None:
        super().adopt(fitted)
        if fitted.word_vectors and not self.nlp.vocab.vectors.size:
            set_vectors(self.nlp, fitted.word_vectors)

    def rebuild(self, state: dict[str, Any]) -> Classifier:
        return self.spec.classifier_type().from_state(with_vectors(state, self.nlp), self.spec)

    def to_disk(self, path: str | Path, *, exclude: Iterable[str] = ()) -> None:
        super().to_disk(path)
        if self._fitted and self._fitted.ngrams is self._fitted:
            block = (
                f"[components]\n\n[components.{self.name}]\nsettings = {json.dumps(self.chosen)}\n"
            )
            Path(path, "chosen.cfg").write_text(block, encoding="utf-8")


def under_spacys_names(results: dict[str, Any]) -> dict[str, Any]:
    """`Evaluation.to_json`, as spaCy's `performance` has it."""
    return {
        "cats_score": results["micro_f1"],
        "cats_score_desc": "micro F" if results["multilabel"] else "accuracy",
        "cats_micro_f": results["micro_f1"],
        "cats_macro_f": results["macro_f1"],
        "cats_f_per_type": {
            label: {"p": row["precision"], "r": row["recall"], "f": row["f1"]}
            for label, row in results["per_label"].items()
        },
    }
