"""The bag-of-n-grams classifier as a spaCy component. It sets `doc.cats`."""

import json
import logging
from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
from spacy.language import Language

from gistline.classify.decision import Decision
from gistline.data.dataset import Dataset
from gistline.errors import GistlineError
from gistline.models.ngrams.model import Classifier
from gistline.models.ngrams.spec import Plan
from gistline.native.threads import in_parallel
from gistline.pipeline.stopword_filter import wording_before
from gistline.pipeline.textcat import Textcat
from gistline.pipeline.trainable import labelled_part
from gistline.text.corpus import Corpus

logger = logging.getLogger("gistline")


class NgramTextcat(Textcat[Classifier]):
    def __init__(self, nlp: Language, name: str, plan: Plan, multilabel: bool | None) -> None:
        super().__init__(nlp, name)
        self.plan = plan
        self._multilabel = multilabel

    @property
    def decision(self) -> Decision:
        return self.fitted.decision

    @property
    def thresholds(self) -> dict[str, float]:
        """The labels that are predicted from a tuned score, and not only when they lead."""
        return self.fitted.decision.thresholds

    @property
    def terms(self) -> list[str]:
        return self.fitted.terms

    @property
    def chosen(self) -> list[dict[str, Any]]:
        """The blend that was fitted. As the `settings` of a config, it skips tuning."""
        return [member.settings.to_json() for member in self.fitted.members]

    def learn(self, corpus: Corpus, dataset: Dataset) -> Classifier:
        from gistline.models.ngrams.fitting import fit_classifier

        if self._multilabel is False and any(
            row is not None and len(row) != 1 for row in dataset.labels
        ):
            raise GistlineError(
                f"{self.name} has multilabel = false, but some texts have several labels or none."
            )
        if self._multilabel is not None:
            dataset = replace(dataset, multilabel=self._multilabel)
        model = fit_classifier(*labelled_part(corpus, dataset), wording_before(self), self.plan)
        for member in model.members:
            logger.info("Classifier: %s", member.settings.describe())
        return model

    def loss(self, corpus: Corpus, dataset: Dataset) -> float:
        """The mean log loss of a text's labels."""
        parts = in_parallel(self.fitted.score, corpus.batches)
        scores = np.concatenate([part.scores for part in parts])
        scores = scores[[row is not None for row in dataset.labels]]
        right = np.array([np.isin(self.labels, row or ()) for row in dataset.labelled().labels])
        others = 1 - scores if self.decision.multilabel else 1
        chances = np.where(right.reshape(scores.shape), scores, others)
        return float(-np.log(np.maximum(chances, 1e-9)).sum() / max(len(scores), 1))

    def rebuild(self, state: dict[str, Any]) -> Classifier:
        return Classifier.from_state(state)

    def to_disk(self, path: str | Path, *, exclude: Iterable[str] = ()) -> None:
        super().to_disk(path)
        if self._fitted:
            block = (
                f"[components]\n\n[components.{self.name}]\nsettings = {json.dumps(self.chosen)}\n"
            )
            Path(path, "chosen.cfg").write_text(block, encoding="utf-8")
