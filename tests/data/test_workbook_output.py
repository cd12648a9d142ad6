"""A workbook comes back as the user's workbook, with the result columns added."""

import re
import zipfile

import openpyxl
import pytest
import xlsxwriter

from gistline.data.stream import Inputs
from gistline.data.write import write_results
from gistline.errors import GistlineError

TEXTS = ["the room was clean", "the bed was hard", "a very good breakfast"]
SHEET = "xl/worksheets/sheet2.xml"


def score(paths, output):
    inputs = Inputs(paths)
    with write_results(output, inputs, ["predicted", "confidence"]) as writer:
        for batch in inputs.batches(max_rows=2):
            labels = [f"={text[-4:]}" for text in batch.texts]
            writer.write(batch, [labels, [len(text) / 100 for text in batch.texts]])
    return writer.notes


def workbook(path, finish=lambda book, sheet: None):
    """A cover sheet, then a title over a table in A3:E6."""
    with xlsxwriter.Workbook(path) as book:
        book.add_worksheet("Cover").write_formula("A1", "=6*7", None, 42)
        sheet = book.add_worksheet("My data")
        sheet.write("A1", "Guest survey")
        bold = book.add_format({"bold": True, "bg_color": "#FFFF00"})
        sheet.write_row("A3", ["zip", "share", "text", "twice", "link"], bold)
        sheet.write_column("A4", [501, 502, 503], book.add_format({"num_format": "00000"}))
        sheet.write_column("B4", [0.125, 0.5, 1], book.add_format({"num_format": "0.0%"}))
        sheet.write_column("C4", TEXTS)
        sheet.write_formula("D4", "=B4*2", None, 0.25)
        sheet.write_formula("D5", "=NA()", None, "#N/A")
        sheet.write_url("E4", "https://example.com/a")
        sheet.set_column("B:B", None, None, {"hidden": True})
        finish(book, sheet)
    return path


def parts(path):
    with zipfile.ZipFile(path) as archive:
        return {name: archive.read(name) for name in archive.namelist()}


def rewrite(path, name, change):
    contents = parts(path)
    changed = change(contents[name])
    assert changed != contents[name]
    with zipfile.ZipFile(path, "w") as archive:
        for part, content in (contents | {name: changed}).items():
            archive.writestr(part, content)


def values(sheet, area):
    return [[cell.value for cell in row] for row in sheet[area]]


RESULTS = [["predicted", "confidence"], ["=lean", 0.18], ["=hard", 0.16], ["=fast", 0.21]]


def test_everything_stays_and_the_results_are_beside_their_rows(tmp_path):
    def decorate(book, sheet):
        chart = book.add_chart({"type": "bar"})
        chart.add_series({"values": "='My data'!$B$4:$B$6"})
        sheet.insert_chart("J2", chart)
        sheet.insert_textbox("J20", "a shape")
        sheet.write_comment("C4", "a note")
        sheet.add_sparkline("A2", {"range": "B4:B6"})
        sheet.autofilter("A3:E6")

    source, output = workbook(tmp_path / "in.xlsx", decorate), tmp_path / "out.xlsx"
    assert score(source, output) == []
    before, after = parts(source), parts(output)
    assert {name for name in before if before[name] != after[name]} == {SHEET, "xl/workbook.xml"}
    assert b"x14:sparkline" in after[SHEET]
    assert b"'My data'!$A$3:$G$6" in after["xl/workbook.xml"]
    with pytest.warns(UserWarning, match="not supported"):
        sheet, computed = (
            openpyxl.load_workbook(output, data_only=only)["My data"] for only in (False, True)
        )
    assert values(sheet, "F3:G6") == RESULTS
    assert (sheet["F4"].data_type, sheet["G3"].font.b) == ("s", True)
    assert (sheet["A4"].number_format, sheet["B4"].number_format) == ("00000", "0.0%")
    assert values(sheet, "D4:D5") == [["=B4*2"], ["=NA()"]]
    assert values(computed, "D4:D5") == [[0.25], ["#N/A"]]
    assert sheet["E4"].hyperlink.target == "https://example.com/a"
    assert sheet.column_dimensions["B"].hidden
    assert sheet.auto_filter.ref == "A3:G6"
    assert Inputs(output).columns[-2:] == ["predicted", "confidence"]


def test_an_excel_table_grows_and_its_totals_row_gets_no_result(tmp_path):
    def add_table(book, sheet):
        columns = [{"header": name} for name in ("zip", "share", "text", "twice", "link")]
        columns[0]["total_string"] = "Total"
        sheet.add_table("A3:E7", {"columns": columns, "total_row": True})

    score(workbook(tmp_path / "in.xlsx", add_table), tmp_path / "out.xlsx")
    sheet = openpyxl.load_workbook(tmp_path / "out.xlsx")["My data"]
    (table,) = sheet.tables.values()
    assert (table.ref, table.autoFilter.ref) == ("A3:G7", "A3:G6")
    assert table.column_names == [cell.value for cell in sheet[3]]
    assert values(sheet, "F3:G7") == [*RESULTS, [None, None]]


def test_the_results_avoid_merged_cells_and_are_not_hidden(tmp_path):
    def crowd(book, sheet):
        sheet.merge_range("E6:F6", "see above", book.add_format())
        sheet.set_column("G:XFD", None, None, {"hidden": True})

    score(workbook(tmp_path / "in.xlsx", crowd), tmp_path / "out.xlsx")
    sheet = openpyxl.load_workbook(tmp_path / "out.xlsx")["My data"]
    assert values(sheet, "G3:H6") == RESULTS
    assert [sheet.column_dimensions[name].hidden for name in "GHI"] == [False, False, True]


def test_a_sheet_with_blank_rows_and_no_stated_positions(tmp_path):
    path = tmp_path / "in.xlsx"
    with xlsxwriter.Workbook(path) as book:
        sheet = book.add_worksheet()
        sheet.write_column("A1", ["text", TEXTS[0], None, *TEXTS[1:]])
    unplaced = re.compile(rb' r="(A\d|[25])"')
    rewrite(path, "xl/worksheets/sheet1.xml", lambda xml: unplaced.sub(b"", xml))
    score(path, tmp_path / "out.xlsx")
    sheet = openpyxl.load_workbook(tmp_path / "out.xlsx", read_only=True).active
    rows = [list(row) for row in sheet.values if row[0]]
    assert rows == [[text, *new] for text, new in zip(["text", *TEXTS], RESULTS, strict=True)]
    assert [cell.value for cell in sheet[3]] == [None, "=", 0]
    sheet.parent.close()


def test_macros_are_kept_under_their_ending_and_never_dropped_silently(save, tmp_path):
    macros = str(save("vbaProject.bin", "macros"))
    source = workbook(tmp_path / "in.xlsm", lambda book, sheet: book.add_vba_project(macros))
    assert score(source, tmp_path / "out.xlsm") == []
    assert parts(tmp_path / "out.xlsm")["xl/vbaProject.bin"] == b"macros"
    assert "end the output's name in .xlsm" in score(source, tmp_path / "out.xlsx")[0]
    with pytest.raises(GistlineError, match="no macros"):
        score(workbook(tmp_path / "plain.xlsx"), tmp_path / "plain.xlsm")


def test_several_workbooks_give_one_new_sheet_and_a_note(tmp_path):
    sources = [workbook(tmp_path / name) for name in ("a.xlsx", "b.xlsx")]
    assert "give one .xlsx file" in score(sources, tmp_path / "out.xlsx")[0]
    assert openpyxl.load_workbook(tmp_path / "out.xlsx").active.max_row == 7
