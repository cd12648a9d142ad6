"""Topics by group, over time and by predicted label, on the command line and in a workbook."""

import datetime
import json
import random
import re
from collections import Counter

import lxml.html
import numpy as np
import openpyxl
import pytest
from commands import read_csv, refusal, run, write_csv
from planted import SUBJECTS
from scipy.stats import binomtest, fisher_exact

import gistline
from gistline.data.dates import read_dates
from gistline.models.topics.contrast import Breakdown
from gistline.models.topics.trends import Timeline

START = datetime.date(2024, 3, 1)


@pytest.fixture(scope="module")
def survey(tmp_path_factory):
    """A model and its file. Phones rise over 20 days, and the north writes about food."""
    folder, rng = tmp_path_factory.mktemp("survey"), random.Random(0)
    columns = {"text": [], "region": [], "day": [], "mood": []}
    for row in range(900):
        region, day = rng.choice(["north", "south", "=1+1", ""]), row // 45
        weights = [3, 12 if region == "north" else 3, day / 2, 3]
        subject = rng.choices(list(SUBJECTS), weights)[0]
        mood = "angry" if rng.random() < (0.8 if subject == "film" else 0.2) else "calm"
        text = " ".join([*rng.sample(SUBJECTS[subject], 5), mood])
        columns["text"].append({3: "", 4: "entirely unheard of"}.get(row, text))
        columns["region"].append(region)
        columns["day"].append(f"{START + datetime.timedelta(day):%d/%m/%Y}")
        columns["mood"].append(mood)
    data = write_csv(folder / "survey.csv", **columns)
    texts, moods = columns["text"][5:], columns["mood"][5:]
    gistline.train(texts, moods, "en", 4, tune=False).to_disk(folder / "model")
    return folder / "model", data


def about(topics, subject):
    return next(topic for topic in topics if set(topic["words"][:3]) & set(SUBJECTS[subject]))


def test_counts_agree_with_a_pivot_table_of_the_predictions(survey, tmp_path):
    run("predict", *survey, "--text", "text", "-o", tmp_path / "out.csv")
    rows = read_csv(tmp_path / "out.csv")
    topics = json.loads(run("topics", *survey, "--text", "text", "--by", "region", "--json").out)
    for field, column in (("leans", "region"), ("predicted", "predicted")):
        cells = [(row["topic"] or "other", row[column].lstrip("'")) for row in rows]
        pivot = Counter((topic, group or "(blank)") for topic, group in cells)
        found = {
            (t["name"], e["group"]): e["texts"] for t in topics for e in t[field] if e["texts"]
        }
        if field == "predicted":
            pivot = {cell: count for cell, count in pivot.items() if cell[1] != "(blank)"}
        assert found == pivot
    assert (topics[-1]["name"], topics[-1]["id"]) == ("other", None)
    assert sum(topic["texts"] for topic in topics) == len(rows) == 900
    assert [e["group"] for e in about(topics, "food")["leans"] if e["direction"] > 0] == ["north"]
    assert about(topics, "film")["predicted"][0]["group"] == "angry"


def test_a_rising_topic_is_named(survey):
    out = run("topics", *survey, "--text", "text", "--over", "day").out
    (rising,) = [line for line in out.splitlines() if " rises, " in line]
    assert any(word in rising for word in SUBJECTS["phone"])
    assert "Texts by day" in out and "2024-03-20" in out


def test_the_workbook_has_tables_charts_and_rows_and_no_formula(survey, tmp_path):
    options = ["--text", "text", "--by", "region", "--over", "day", "-o", tmp_path / "themes.xlsx"]
    topics = json.loads(run("topics", *survey, *options, "--json").out)
    book = openpyxl.load_workbook(tmp_path / "themes.xlsx")
    assert book.sheetnames == ["Summary", "By group", "Over time", "Predicted labels", "Rows"]
    assert [len(sheet._charts) for sheet in book] == [1, 1, 1, 1, 0]
    summary = {row[0]: row[1] for row in list(book["Summary"].values)[1:6]}
    header, *rows = book["Rows"].values
    assert header[:4] == ("text", "region", "day", "mood")
    assert summary == {topic["name"]: topic["texts"] for topic in topics}
    assert summary == Counter(row[header.index("topic")] for row in rows)
    assert "=1+1" in [row[0] for row in book["By group"].values]
    assert all(cell.data_type != "f" for sheet in book for row in sheet.rows for cell in row)
    assert ".xlsx" in refusal("topics", *survey, "-o", survey[1])


def test_python_gives_the_same_tables(survey, tmp_path):
    rows = read_csv(survey[1])
    texts, regions, days = ([row[name] for row in rows] for name in ("text", "region", "day"))
    topics = gistline.describe_topics(gistline.load(survey[0]), texts, regions, over=days)
    assert topics.timeline.table.counts.sum(axis=0).tolist() == [45] * 20
    assert any(word in " ".join(topics.changes()) for word in SUBJECTS["phone"])
    topics.to_excel(tmp_path / "themes.xlsx")
    assert openpyxl.load_workbook(tmp_path / "themes.xlsx")["Rows"].max_row == 901


def test_a_text_too_long_for_a_cell_is_cut_short_in_the_workbook(survey, tmp_path, caplog):
    texts = [row["text"] for row in read_csv(survey[1])][:50]
    texts[0] = (texts[0] + " ") * (40_000 // len(texts[0]))
    gistline.describe_topics(gistline.load(survey[0]), texts).to_excel(tmp_path / "themes.xlsx")
    _, *rows = openpyxl.load_workbook(tmp_path / "themes.xlsx")["Rows"].values
    assert [row[0] or "" for row in rows] == [texts[0][:32_766] + "…", *texts[1:]]
    assert "only the start of 1 text" in caplog.text


def test_noise_is_seldom_reported_however_many_the_comparisons():
    rng, alarms = np.random.default_rng(0), Counter()
    for _ in range(60):
        topics, numbers = rng.integers(20, size=1500), rng.integers(30, size=1500).tolist()
        alarms["by"] += Breakdown.of("", topics, 20, [[str(n)] for n in numbers]).directions.any()
        timeline = Timeline.of("", topics, 20, [START + datetime.timedelta(n) for n in numbers])
        alarms["over"] += any(timeline.trends) or timeline.table.directions.any()
    assert max(alarms.values()) <= 6


@pytest.mark.parametrize("bad", range(24, 32))
def test_a_lift_has_wilsons_interval_and_fishers_test(bad):
    groups = [["bad"]] * bad + [["good"]] * 50 + [["bad"]] * (50 - bad)
    table = Breakdown.of("", np.repeat([0, 1], [40, 60]), 2, groups)
    lift = next(entry for entry in table.lifts(0) if entry.group == "bad")
    interval = binomtest(bad, 40).proportion_ci(method="wilson")
    assert (lift.low, lift.high) == pytest.approx((2 * interval.low, 2 * interval.high), abs=1e-4)
    assert lift.direction == (fisher_exact(table.counts).pvalue < 0.05 / 4)


@pytest.mark.parametrize(
    ("days", "unit", "periods"),
    [(20, "day", 21), (100, "week", 15), (400, "month", 14), (3653, "year", 11)],
)
def test_the_span_chooses_the_period_and_empty_ones_are_kept(days, unit, periods):
    timeline = Timeline.of("", np.array([0, 1]), 2, [START, START + datetime.timedelta(days)])
    assert (timeline.unit, len(timeline.table.groups)) == (unit, periods)


@pytest.mark.parametrize(
    "cell",
    [
        "2024-03-14", "2024-03-14T23:30:00-08:00", "2024/3/14 9:05", "14.03.2024",
        "3/14/24 9:05 PM",
        "14 March 2024", "Mar 14th, 2024", "14-Mar-24", "Thu Mar 14 23:30:00 +0000 2024",
        "2024年3月14日", "20240314", 45365, 45365.75, "1710410400", 1710410400000,
        datetime.datetime(2024, 3, 14, 23), "Thu, 14 Mar 2024 10:00:00 EST",
    ],
)  # fmt: skip
def test_dates_are_read_as_they_are_written(cell):
    day = datetime.date(2024, 3, 14)
    assert read_dates([cell, "", cell, "soon"], "when") == [day, None, day, None]


def test_a_numpy_array_of_nanosecond_times_is_read_as_dates(survey):
    times = np.array(["2024-03-14T00:00", "2024-03-15T23:59"], "datetime64[ns]")
    topics = gistline.describe_topics(gistline.load(survey[0]), ["pizza", "soup"], over=times)
    assert topics.timeline.table.groups == ["2024-03-14", "2024-03-15"]


def test_ambiguous_dates_are_asked_about():
    with pytest.raises(gistline.GistlineError, match=r'"03/04/2024" is ambiguous.*--date-order'):
        read_dates(["03/04/2024", "05/04/2024"], "when")
    with pytest.raises(gistline.GistlineError, match="both"):
        read_dates(["13/04/2024", "04/13/2024"], "when")
    with pytest.raises(gistline.GistlineError, match='"north"'):
        read_dates(["north", "May"], "when")
    assert read_dates(["03/04/2024"], "when", "mdy") == [datetime.date(2024, 3, 4)]
    assert read_dates(["03/04/2024", "13/04/2024"], "when")[0] == datetime.date(2024, 4, 3)


def test_the_report_has_the_same_tables_and_says_what_it_computed(survey, tmp_path):
    options = ["--text", "text", "--label", "mood", "--by", "region", "--over", "day"]
    out = run("report", *survey, *options, "-o", tmp_path / "report.html").out
    gap = re.search(
        r'widest gap between .* is in "(.*?)": (\d+)% of its texts are labelled "angry"', out
    )
    assert gap[1].split(", ")[0] in SUBJECTS["film"] and 70 < int(gap[2]) < 90
    assert 'The widest gap is in "north"' in out and " rises, " in out
    page = lxml.html.parse(tmp_path / "report.html").getroot()
    for name in ("by-label", "by-prediction", "by-group", "over-time"):
        assert page.get_element_by_id(f"topics-{name}").find_class("sortable")
    header, *rows = page.get_element_by_id("topics-by-label").iter("tr")
    column = [cell.text_content() for cell in header].index("angry")
    angriest = max(rows[:4], key=lambda row: float(row[column].get("data-sort")))
    assert angriest[0].text_content() == gap[1] and "▲" in angriest[column].text_content()
    assert re.search("Lift is .*× means.*▲ and ▼ mark", page.text_content())
