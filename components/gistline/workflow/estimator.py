"""The classifier as a scikit-learn estimator on raw texts."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Self, cast

import numpy as np
from scipy.sparse import csr_matrix
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.preprocessing import LabelEncoder
from sklearn.utils.multiclass import check_classification_targets, is_multilabel
from sklearn.utils.validation import check_is_fitted

from gistline.classify.decision import Decision
from gistline.data.dataset import Dataset, as_texts
from gistline.errors import GistlineError
from gistline.fitting import fit
from gistline.models.registry import DEFAULT
from gistline.runtime.spec import make_spec
from gistline.workflow.storage import as_pipeline


@dataclass(eq=False, repr=False)
class TextClassifier(ClassifierMixin, BaseEstimator):
    """`y` is a label for each text, or an indicator matrix. `settings` are those of `model`."""

    lang: str | None = None
    tune: bool = True
    settings: dict[str, Any] | list[dict[str, Any]] | None = None
    seed: int = 0
    model: str = DEFAULT
    base_model: str | None = None

    def fit(self, X: Iterable[Any], y: Any) -> Self:
        check_classification_targets(y)
        texts, self.multilabel_ = _texts(X), is_multilabel(y)
        if self.multilabel_:
            matrix = csr_matrix(y) > 0  # "No" may be −1, or a zero that is stored.
            # A [0, 1] for each label, as in scikit-learn's forests. With a flat array, its scorers
            # would take two labels for one binary label.
            self.classes_: Any = [np.arange(2)] * matrix.shape[1]
            numbers = np.split(matrix.indices, matrix.indptr[1:-1])
        else:
            encoder = LabelEncoder().fit(y)
            self.classes_, numbers = encoder.classes_, encoder.transform(y)[:, None]
        if len(numbers) != len(texts):
            raise GistlineError(f"X has {len(texts):,} texts, but y has {len(numbers):,} rows.")
        # The pipeline's labels are places in `classes_`, which keeps their types and spellings.
        dataset = Dataset(texts, [tuple(map(str, row)) for row in numbers], self.multilabel_)
        options: dict[str, Any] = {"settings": self.settings, "base_model": self.base_model}
        spec = make_spec(self.model, self.lang, 0, self.tune, self.seed, **options)
        self.model_ = fit(dataset, spec)
        self.__dict__.pop("nlp_", None)
        return self

    @cached_property
    def nlp_(self) -> Any:
        """The fitted model as a spaCy pipeline."""
        return as_pipeline(self.model_)

    def predict_proba(self, X: Iterable[Any]) -> np.ndarray:
        scores = self._by_class(self._scores(X))
        # scikit-learn holds a row's sum to the precision of float64.
        return scores if self.multilabel_ else scores / scores.sum(axis=1, keepdims=True)

    def predict(self, X: Iterable[Any]) -> np.ndarray:
        """scikit-learn has no way to abstain, so a text with no known word gets a label too."""
        scores = self._scores(X)
        chosen = self._by_class(cast(Decision, self.model_.decision).choose(scores))
        return chosen.astype(int) if self.multilabel_ else self.classes_[chosen.argmax(axis=1)]

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.string, tags.input_tags.two_d_array = True, False
        tags.classifier_tags.multi_label = True
        return tags

    def _scores(self, X: Iterable[Any]) -> np.ndarray:
        check_is_fitted(self)
        return self.model_.predict(_texts(X)).scores

    def _by_class(self, by_label: np.ndarray) -> np.ndarray:
        by_class = np.zeros((len(by_label), len(self.classes_)))
        by_class[:, list(map(int, self.model_.labels))] = by_label
        return by_class


def _texts(X: Any) -> list[str]:
    """A table of one column, as a ColumnTransformer hands over, counts as that column."""
    return as_texts(np.asarray(X)[:, 0] if getattr(X, "shape", ())[1:] == (1,) else X)
