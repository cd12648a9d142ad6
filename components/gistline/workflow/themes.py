"""Topics as an analyst reads them: sizes, examples, and tables by group, by time and by label."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from gistline.data.atomic import PathLike
from gistline.data.dataset import Dataset
from gistline.display import topics_html
from gistline.models.topics.contrast import Breakdown, GroupLift
from gistline.models.topics.trends import Timeline, Trend
from gistline.runtime.prediction import Prediction


class Typical(NamedTuple):
    """A text that is mostly about one topic, and that topic's share of it."""

    row: int | str
    share: float
    text: str


@dataclass(frozen=True)
class Topic:
    """One topic, as `gistline topics` shows it. The fields from `texts` on need data."""

    id: int | None
    """None for "other", which stands for the texts that fit no topic."""
    name: str
    words: list[str]
    weight: float
    """The topic's share of the words."""
    coherence: float | None
    """NPMI of the ten likeliest terms. After a merge it is None until texts are given."""
    texts: int | None = None
    """How many texts `predict` gives this topic."""
    share: float | None = None
    """Those, as a share of all texts."""
    typical: list[Typical] = field(default_factory=list)
    leans: list[GroupLift] = field(default_factory=list)
    """By the groups that were asked for, or else by the labels."""
    predicted: list[GroupLift] = field(default_factory=list)
    """By the classifier's labels."""
    periods: dict[str, int] = field(default_factory=dict)
    """How many of its texts each period has."""
    peaks: list[str] = field(default_factory=list)
    """The periods in which its share is above chance."""
    trend: Trend | None = None

    @property
    def size(self) -> float:
        """Its share of the texts or, without data, of the words."""
        return self.weight if self.share is None else self.share

    def to_json(self) -> dict[str, Any]:
        """Every field, as plain values."""
        lists = ("typical", "leans", "predicted")
        values = {name: [item._asdict() for item in getattr(self, name)] for name in lists}
        trend = self.trend and self.trend._asdict() | {"direction": self.trend.verb}
        return vars(self) | values | {"trend": trend}


class TopicList(list[Topic]):
    """The topics in the order of their ids, with the tables that the data allows.

    Each table has a row for each topic, and a last one for "other". A notebook shows the list.
    """

    other: Topic | None = None
    labels: Breakdown | None = None
    groups: Breakdown | None = None
    """By the column that was asked for, or else the same table as `labels`."""
    predicted: Breakdown | None = None
    timeline: Timeline | None = None
    caution: str | None = None
    """A sentence for the reader, if the topics were learned from too few texts."""
    dataset: Dataset | None = None
    prediction: Prediction | None = None

    @property
    def with_other(self) -> list[Topic]:
        """The topics, and then "other" if any text fits none. They match the tables' first rows."""
        return [*self, self.other] if self.other and self.other.texts else list(self)

    @property
    def largest_first(self) -> list[Topic]:
        """`with_other` by size, with "other" still last."""
        return sorted(self.with_other, key=lambda topic: (topic.id is None, -topic.size))

    def changes(self) -> list[str]:
        """A sentence for each topic that rises, falls or peaks beyond chance."""
        sentences = []
        for topic in self.with_other if self.timeline else ():
            if trend := topic.trend:
                sentences.append(
                    f"“{topic.name}” {trend.verb}, from {trend.earlier:.1%} of the texts before "
                    f"{trend.since} to {trend.later:.1%} from then on."
                )
            elif topic.peaks:
                sentences.append(f"“{topic.name}” peaks in {', '.join(topic.peaks)}.")
        return sentences

    def to_excel(self, path: PathLike, inputs: Iterable[PathLike] = ()) -> None:
        """Save a workbook of the summary, the tables with their charts, and the rows."""
        from gistline.workflow.themes_workbook import write_themes

        write_themes(self, path, inputs)

    def _repr_html_(self) -> str:
        return topics_html(self.with_other)
