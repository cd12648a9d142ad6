"""The first row that spans a table is its header or its first record, and no row is lost."""

import csv
import io

import pytest

from gistline.data.inputs import open_tables
from gistline.data.options import ReadOptions
from gistline.data.table import distinct_names
from gistline.errors import GistlineError


@pytest.fixture
def read(save):
    def read_rows(rows, **options):
        stream = io.StringIO()
        csv.writer(stream).writerows(rows)
        (table,) = open_tables(save("a.csv", stream.getvalue()), ReadOptions(**options))
        return table.header_row, [tuple(cells) for _, cells in table.rows()]

    return read_rows


@pytest.mark.parametrize(
    "header",
    [("0", "1"), ("How was your stay?", "Would you come again?"), ("message", "pos"), ("x", "y")],
)
def test_numbers_questions_and_names_that_are_also_labels_are_headers(read, reviews, header):
    assert read([header, *reviews]) == (1, reviews)


def test_a_later_row_is_never_the_header(read, reviews):
    rows = [(f"T-{at}", f"Visit {'abcdefgh'[at]}", text) for at, (text, _) in enumerate(reviews)]
    rows[4] = ("T-4", "Question", "Where is it")
    assert read([("Ref", "Heading", "Wording"), *rows]) == (1, rows)
    assert read(rows) == (None, rows)


@pytest.mark.parametrize("first", ["Great", "Very good", "Awful!", "很好"])
def test_a_short_first_text_is_a_text(read, reviews, first):
    rows = [(first,), *((text,) for text, _ in reviews)]
    assert read(rows) == (None, rows)
    assert read([(first, "pos"), *reviews]) == (None, [(first, "pos"), *reviews])


@pytest.mark.parametrize("name", ["Remarks", "open_ended", "Q7", "0"])
def test_the_name_of_a_lone_column_is_its_header(read, reviews, name):
    rows = [(text,) for text, _ in reviews]
    assert read([(name,), *rows]) == (1, rows)


@pytest.mark.parametrize("first", ["No comment", "wording", "How was your stay?"])
def test_a_row_that_could_be_either_stops_and_the_option_decides(read, reviews, first):
    rows = [(first,), *((text,) for text, _ in reviews)]
    with pytest.raises(GistlineError, match=r"row 1 could be a header or data.*--no-header"):
        read(rows)
    assert read(rows, header=True) == (1, rows[1:])
    assert read(rows, header=False) == (None, rows)


def test_titles_above_the_header_are_skipped(read, reviews):
    rows = [(str(at), *row) for at, row in enumerate(reviews)]
    titles = [("Survey of May", "", ""), ("Exported:", "2024-05-31", ""), ("", "", "")]
    assert read([*titles, ("n", "wording", "mood"), *rows]) == (4, rows)


def test_a_caption_as_wide_as_the_table_is_a_title_or_else_a_stop(read, reviews):
    assert read([("Exported:", "2024-05-31"), ("text", "label"), *reviews]) == (2, reviews)
    with pytest.raises(GistlineError, match=r"a later row looks like a header.*--no-header"):
        read([("Exported from the till in May.", "Ann"), ("text", "label"), *reviews])


def test_first_rows_that_lack_their_label_are_not_titles(read, reviews):
    rows = [("Not labelled yet", ""), *reviews]
    assert read(rows) == (None, rows)


def test_a_header_from_r_has_no_name_for_the_row_numbers(read, reviews):
    rows = [(str(at), *row) for at, row in enumerate(reviews, 1)]
    assert read([("wording", "mood"), *rows]) == (1, rows)


def test_naming_columns_takes_a_few_steps_for_each():
    steps = []

    class Name(str):
        def casefold(self):
            steps.append(1)
            return super().casefold()

        def __format__(self, spec):
            steps.append(1)
            return str(self)

    names = distinct_names([Name("a_3"), *[Name("A")] * 1000])
    assert names[:4] == ["a_3", "A", "A_2", "A_4"]
    assert len(set(names)) == 1001
    assert len(steps) < 5000


@pytest.mark.parametrize(
    "top",
    [[("# made by the till", "v2"), ("Feedback", "Team")], [("May", "v2"), ("text", "label")]],
)
def test_a_remark_with_a_comma_is_not_taken_for_the_header_below_it(read, reviews, top):
    with pytest.raises(GistlineError, match="a later row looks like a header"):
        read([*top, *reviews])
