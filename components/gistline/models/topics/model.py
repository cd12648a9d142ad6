"""The fitted topic model: its terms, its counts and its names."""

import pkgutil
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import TYPE_CHECKING, Any, NamedTuple, Self

import numpy as np

from gistline.errors import GistlineError
from gistline.features.counter import TermCounter
from gistline.models.topics.choosing import Attempt
from gistline.models.topics.lda import Lda
from gistline.models.topics.membership import ANY_KNOWN_WORD, Membership
from gistline.models.topics.membership import NO_TOPIC as NO_TOPIC
from gistline.models.topics.naming import most_relevant
from gistline.saving import require
from gistline.text.batch import Batch

if TYPE_CHECKING:
    from gistline.models.topics.clusters import Clusters

# Named, and not imported, so that LDA loads without the encoder's libraries.
_CLUSTERS = "gistline.models.topics.clusters:Clusters"


class Inferred(NamedTuple):
    """What the topic model makes of a batch of texts."""

    shares: np.ndarray
    """Texts × topics, each row summing to one."""
    leading: np.ndarray
    """Each text's largest topic, or `NO_TOPIC` if it fits none."""


@dataclass(frozen=True, eq=False)
class TopicModel:
    """A topic's id is its place in `names`, from 0."""

    counter: TermCounter
    lda: Lda
    names: tuple[str, ...]
    coherence: np.ndarray
    """Of each topic, on the training texts."""
    spellings: dict[str, str] = field(default_factory=dict)
    """How a term is shown, where the texts usually spell it otherwise."""
    attempts: tuple[Attempt, ...] = ()
    """The numbers of topics that were tried, if the number was chosen automatically."""
    membership: Membership = field(default_factory=Membership)
    clusters: "Clusters | None" = None
    """If given, these decide a text's topics, and `lda` only holds the words of each."""

    def infer(self, batch: Batch) -> Inferred:
        """The topics of each text, which do not depend on the other texts of the batch."""
        if self.clusters:
            return Inferred(*self.clusters.infer(batch))
        found, stream = self.counter.find(batch)
        counts = self.counter.tally(found, stream)
        shares = self.lda.infer(counts)
        return Inferred(shares, self.membership.leading(shares, counts, stream, self._key_terms))

    @cached_property
    def _key_terms(self) -> np.ndarray:
        return self.membership.key_terms(self.lda)

    @cached_property
    def terms(self) -> list[str]:
        """The words and phrases of the topics. The leading ones are as the texts spell them."""
        return [self.spellings.get(term, term) for term in self.counter.terms]

    @property
    def weights(self) -> np.ndarray:
        """The share of the training words in each topic."""
        totals = self.lda.term_counts.sum(axis=0, dtype=np.float64)
        return totals / totals.sum()

    def words(self, count: int = 10) -> list[list[str]]:
        """Each topic's most relevant terms. The halves of "sci-fi" are both shown so, but once."""
        rows = (
            [self.terms[column] for column in row] for row in most_relevant(self.lda, 2 * count)
        )
        return [list(dict.fromkeys(row))[:count] for row in rows]

    def find(self, topic: int | str) -> int:
        """The id of a topic, given by name or by id."""
        if topic in self.names:
            return self.names.index(str(topic))
        if str(topic).isdecimal() and int(topic) < len(self.names):
            return int(topic)
        raise GistlineError(
            f'There is no topic "{topic}". Give its name, or an id from 0 to {len(self.names) - 1}.'
        )

    def renamed(self, topic: int | str, name: str) -> Self:
        """With another name for one topic, which is given by name or by id."""
        number = self.find(topic)
        if not name.strip() or name in self.names[:number] + self.names[number + 1 :]:
            raise GistlineError(f'The name "{name}" is blank or taken. Choose another, or merge.')
        return replace(self, names=(*self.names[:number], name, *self.names[number + 1 :]))

    def merged(self, topics: Sequence[int | str], name: str | None = None) -> Self:
        """The first of `topics` absorbs the others. Later ids move down to close the gaps."""
        numbers = list(dict.fromkeys(map(self.find, topics)))
        if len(numbers) < 2:
            raise GistlineError("Merging needs at least two different topics.")
        first, absorbed = numbers[0], numbers[1:]
        term_counts, coherence = self.lda.term_counts.copy(), self.coherence.copy()
        term_counts[:, first] = term_counts[:, numbers].sum(axis=1)
        alpha = self.lda.alpha.copy()
        alpha[first] = alpha[numbers].sum()
        kept = np.delete(np.arange(len(self.names)), absorbed)
        coherence[first] = np.nan  # Measuring it takes texts, and none are saved.
        new_ids = kept.searchsorted(np.arange(len(self.names)))
        new_ids[absorbed] = new_ids[first]
        merged = replace(
            self,
            clusters=self.clusters and self.clusters.renumbered(new_ids),
            lda=Lda(term_counts, alpha, self.lda.beta).take(kept),
            names=tuple(self.names[number] for number in kept),
            coherence=coherence[kept],
        )
        return merged if name is None else merged.renamed(self.names[first], name)

    def to_state(self) -> dict[str, Any]:
        """JSON data and arrays. See `saving`."""
        return {
            "counter": self.counter.to_state(),
            "term_counts": np.ascontiguousarray(self.lda.term_counts),
            "alpha": self.lda.alpha,
            "beta": self.lda.beta,
            "names": self.names,
            "coherence": self.coherence,
            "spellings": list(self.spellings.items()),
            "attempts": self.attempts,
            "membership": self.membership,
            "clusters": self.clusters and self.clusters.to_state(),
        }

    @classmethod
    def from_state(cls, state: dict[str, Any]) -> Self:
        """The inverse of `to_state`, with every shape checked."""
        counter, names = TermCounter.from_state(state["counter"]), tuple(state["names"])
        term_counts = state["term_counts"]
        require(term_counts.shape == (len(counter.nodes), len(names)), "shape of the topics")
        require(term_counts.size and np.all((term_counts >= 0) & (term_counts < np.inf)), "topics")
        require(np.all(np.append(state["alpha"], state["beta"]) > 0), "priors")
        require(state["coherence"].shape == (len(names),), "coherence")
        lda = Lda(term_counts, state["alpha"], state["beta"])
        sums = np.array([lda.alpha.sum(), lda.beta, lda.term_counts.sum()], np.float32)
        require(np.isfinite(sums).all(), "sums")
        require(len(set(names)) == len(names), "names")
        attempts = tuple(Attempt(*attempt) for attempt in state["attempts"])
        coverage, keys = state.get("membership", ANY_KNOWN_WORD)
        membership, spellings = Membership(float(coverage), int(keys)), dict(state["spellings"])
        if clusters := state.get("clusters"):
            clusters = pkgutil.resolve_name(_CLUSTERS).from_state(clusters, len(names))
        return cls(
            counter, lda, names, state["coherence"], spellings, attempts, membership, clusters
        )
