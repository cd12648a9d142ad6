"""The fitted classifier: a blend of linear models, which is itself linear in its terms."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any, Self

import numpy as np

from gistline.classify.classifier import Classifier, Task
from gistline.classify.explanation import Explanation
from gistline.classify.familiarity import content_flags, known_shares
from gistline.classify.readout import Readout
from gistline.models.ngrams import auditing, evidence
from gistline.models.ngrams.fitting import fit_blend
from gistline.models.ngrams.member import Member
from gistline.models.ngrams.spec import NgramSpec
from gistline.saving import require
from gistline.text.batch import Batch


@dataclass(frozen=True, eq=False)
class NgramClassifier(Classifier):
    """Its margin is the sum of its members' margins."""

    members: tuple[Member, ...]
    readout: Readout
    explains = True

    @classmethod
    def fit(cls, task: Task, spec: NgramSpec) -> Self:
        members, readout, _ = fit_blend(task, spec)
        return cls(members, readout)

    @classmethod
    def out_of_fold_scores(cls, task: Task, spec: NgramSpec) -> np.ndarray:
        return auditing.out_of_fold_scores(task, spec.seed)

    def margins(self, batch: Batch) -> tuple[np.ndarray, np.ndarray]:
        margins, stream, has_terms = self.members[0].margins(batch)
        for member in self.members[1:]:
            more_margins, _, has_more_terms = member.margins(batch)
            margins += more_margins
            has_terms |= has_more_terms
        shares = known_shares(stream, self._content_flags)
        # A model that trusts texts without known words, such as codes or "5/5", reads any term.
        if not self.readout.enough_known:
            shares[(shares == 0) & has_terms & (np.diff(stream.offsets) > 0)] = 1
        return margins, shares

    def explain(self, batch: Batch, label: str | None) -> Explanation:
        return evidence.explain(self, batch, label)

    def describe(self) -> list[str]:
        return [member.settings.describe() for member in self.members]

    @property
    def ngrams(self) -> Self:
        return self

    @property
    def chosen(self) -> list[dict[str, Any]]:
        """The blend that was fitted. As the `settings` of a spec, it skips tuning."""
        return [member.settings.to_json() for member in self.members]

    @cached_property
    def terms(self) -> list[str]:
        """The members' terms, one list after another."""
        return [m.term(column) for m in self.members for column in range(len(m.counter.nodes))]

    def to_state(self) -> dict[str, Any]:
        members = [member.to_state() for member in self.members]
        return {"members": members, "readout": self.readout.to_state()}

    @classmethod
    def from_state(cls, state: dict[str, Any], spec: NgramSpec) -> Self:
        readout = Readout.from_state(state["readout"])
        members = tuple(Member.from_state(member, readout.outputs) for member in state["members"])
        require(len(members) > 0, "blend")
        return cls(members, readout)

    @cached_property
    def _content_flags(self) -> np.ndarray:
        return content_flags(self.members[0].counter.vocabulary)
