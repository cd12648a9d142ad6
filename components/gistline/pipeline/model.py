"""Any spaCy pipeline, seen as a `Model`."""

from collections.abc import Sequence
from functools import cached_property
from typing import Any

from spacy.language import Language
from spacy.pipeline import TextCategorizer

from gistline.classify.decision import Decision
from gistline.pipeline.extensions import FAMILIARITY
from gistline.pipeline.routes import corpus_before, needs_docs
from gistline.pipeline.textcat import Textcat
from gistline.pipeline.topic_tagger import TopicTagger
from gistline.runtime.model import Model
from gistline.runtime.prediction import Scores
from gistline.runtime.record import TrainingRecord
from gistline.text.corpus import Corpus


class PipelineModel(Model):
    """The last enabled classifier and tagger of `nlp`. Texts become Docs only where they must."""

    def __init__(self, nlp: Language) -> None:
        pipes: list[Any] = [pipe for _, pipe in reversed(nlp.pipeline)]
        self.nlp, self.lang, self._needs_docs = nlp, str(nlp.lang), needs_docs(nlp, pipes)
        self._textcat = next((p for p in pipes if isinstance(p, Textcat | TextCategorizer)), None)
        self._tagger = next((p for p in pipes if isinstance(p, TopicTagger)), None)
        self.classifier = self._textcat.fitted if isinstance(self._textcat, Textcat) else None
        self.topics = self._tagger.fitted if self._tagger else None

    @cached_property
    def record(self) -> TrainingRecord:  # type: ignore[override]
        return TrainingRecord.from_meta(self.nlp.meta)

    @property
    def decision(self) -> Decision | None:
        if isinstance(self._textcat, TextCategorizer):
            multilabel = self._textcat.support_missing_values
            return Decision(tuple(self._textcat.labels), multilabel, at_least_one=not multilabel)
        return super().decision

    def corpus(self, texts: Sequence[str], reader: object) -> Corpus:
        component: Any = self._tagger if reader is self.topics else self._textcat
        return corpus_before(component, texts) if component.reads_doc_tokens else Corpus(texts)

    @property
    def is_quick(self) -> bool:
        return super().is_quick and not self._needs_docs

    def _score(self, texts: list[str], scores: Scores) -> None:
        if not self._needs_docs:
            return super()._score(texts, scores)
        # An error handler may drop Docs, so each carries its row. A dropped row gets no label.
        labels, names = self.labels, self.topic_names
        numbered = ((self.nlp.tokenizer(text), row) for row, text in enumerate(texts))
        for doc, row in self.nlp.pipe(numbered, as_tuples=True):
            scores.labels[row] = [doc.cats[label] for label in labels]
            scores.familiarity[row] = doc.user_data.get(FAMILIARITY, bool(texts[row].strip()))
            if names:
                scores.topics[row] = [doc._.topics[name] for name in names]
            if names and doc._.topic:
                scores.leading_topics[row] = names.index(doc._.topic)
        return None
