"""Counts the texts of each topic by day, week, month or year, and finds those that rise or fall."""

import datetime
from collections.abc import Sequence
from dataclasses import dataclass, replace
from statistics import NormalDist
from typing import NamedTuple

import numpy as np

from gistline.models.topics.contrast import ERROR_RATE, Breakdown

_MOST_DAYS, _MOST_WEEKS, _MOST_YEARS = 45, 40, 5
_MOST_PERIODS = 240
"""Beyond this many, as when one date is mistyped, periods without texts are left out."""
_FEWEST_EXPECTED = 5
"""Of a topic's texts in each half of the time. With fewer, the test of a trend does not hold."""


class Trend(NamedTuple):
    """A topic's share of the texts in the earlier and in the later periods, if that moves."""

    earlier: float
    later: float
    since: str
    """The first of the later periods, which have about half of the texts."""

    @property
    def verb(self) -> str:
        """Either "rises" or "falls"."""
        return "rises" if self.later > self.earlier else "falls"


@dataclass(frozen=True, eq=False)
class Timeline:
    """Topics over time. A period is named by its first day, or by its year and any month."""

    unit: str
    table: Breakdown
    trends: list[Trend | None]
    """For each topic."""

    @staticmethod
    def of(
        title: str, topics: np.ndarray, topic_count: int, days: Sequence[datetime.date | None]
    ) -> "Timeline":
        """From each text's topic and day. A text without a day is left out."""
        distinct = sorted({day for day in days if day})
        unit = _unit(distinct)
        periods = {day: _period(day, unit) for day in distinct}
        groups = [(periods[day],) if day else None for day in days]
        table = Breakdown.of(title, topics, topic_count, groups, _periods(distinct, unit))
        # Single periods and trends are both tested, so each gets half of the error rate.
        table = replace(table, error_rate=ERROR_RATE / 2)
        return Timeline(unit, table, _trends(table))


def _unit(days: list[datetime.date]) -> str:
    span, outermost = (days[-1] - days[0]).days, len(days) // 20  # These may be mistyped.
    if (days[-1 - outermost] - days[outermost]).days > 366 * _MOST_YEARS:
        return "year"
    if span > 7 * _MOST_WEEKS or (span and all(day.day == 1 for day in days)):
        return "month"
    is_weekly = span and len({day.weekday() for day in days}) == 1
    return "week" if span > _MOST_DAYS or is_weekly else "day"


def _period(day: datetime.date, unit: str) -> str:
    if unit == "week":
        day -= datetime.timedelta(day.weekday())
    return day.isoformat()[: {"year": 4, "month": 7}.get(unit, 10)]


def _periods(days: list[datetime.date], unit: str) -> list[str]:
    span = (days[-1] - days[0]).days
    if span <= 30 * _MOST_PERIODS:
        days = [days[0] + datetime.timedelta(step) for step in range(span + 1)]
    return sorted({_period(day, unit) for day in days})


def _trends(table: Breakdown) -> list[Trend | None]:
    """By the Cochran-Armitage test on the periods' midranks, with Bonferroni's correction."""
    sizes, counts = table.group_sizes, table.counts
    total, cumulative = sizes.sum(), np.cumsum(sizes)
    if np.count_nonzero(sizes) < 2:
        return [None] * len(counts)
    ranks, shares = cumulative - sizes / 2 - total / 2, table.topic_sizes / total
    spreads = np.sqrt(shares * (1 - shares) * (sizes @ ranks**2))
    z_scores = counts @ ranks / np.maximum(spreads, 1e-9)
    limit = NormalDist().inv_cdf(1 - table.error_rate / 2 / len(counts))
    middle = int(np.abs(ranks + sizes / 2)[:-1].argmin()) + 1
    before, after = cumulative[middle - 1], total - cumulative[middle - 1]
    earlier, later = counts[:, :middle].sum(axis=1) / before, counts[:, middle:].sum(axis=1) / after
    is_clear = (np.abs(z_scores) > limit) & (z_scores * (later - earlier) > 0)
    is_clear &= np.minimum(shares, 1 - shares) * min(before, after) >= _FEWEST_EXPECTED
    rows = zip(earlier.tolist(), later.tolist(), is_clear, strict=True)
    return [Trend(old, new, table.groups[middle]) if clear else None for old, new, clear in rows]
