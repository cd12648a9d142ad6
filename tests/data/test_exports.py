"""The exports of Label Studio, doccano, Prodigy, Jira and Qualtrics are read with their labels."""

import csv
import io
import json

import pandas as pd
import pytest
from commands import SAMPLE, read_csv, run, write_csv
from planted import reviews

from gistline.data.options import ReadOptions
from gistline.data.read import read_dataset
from gistline.errors import GistlineError

LABELS = [("fee",), ("late",), ("fee", "late"), ("rude",), None, ("late", "rude")] * 2
TEXTS = [f"this is what happened on visit {number}, more or less" for number in range(12)]
ROWS = list(enumerate(zip(TEXTS, LABELS, strict=True)))


def as_csv(*rows):
    stream = io.StringIO()
    csv.writer(stream).writerows(rows)
    return stream.getvalue()


def as_lines(records):
    return "\n".join(map(json.dumps, records))


def annotation(*labels, kind="choices", control="problem", **fields):
    value = labels[0] if kind == "rating" else list(labels)
    result = {"value": {kind: value}, "from_name": control, "to_name": "text", "type": kind}
    return {"completed_by": 1, "result": [result], "was_cancelled": False} | fields


def tasks(annotations):
    return json.dumps(
        [
            {
                "id": number,
                "annotations": found,
                "predictions": [annotation("guess")],
                "data": {"text": TEXTS[number], "shop": "ab"[number % 2]},
                "meta": {},
                "total_annotations": len(found),
                "updated_by": number % 2,
            }
            for number, found in enumerate(annotations)
        ]
    )


def flat_tasks():
    """JSON-MIN has a lone choice as a string, several as an object, and no key for none."""
    return [
        {"text": text, "id": number, "annotator": number % 2, "annotation_id": number}
        | {"agreement": 50 * (number % 3), "lead_time": 1.5}
        | ({"problem": row[0] if len(row) == 1 else {"choices": list(row)}} if row else {})
        for number, (text, row) in ROWS
    ]


def flat_csv():
    frame = pd.DataFrame(flat_tasks())
    frame["problem"] = [json.dumps(it) if isinstance(it, dict) else it for it in frame["problem"]]
    return frame.to_csv(index=False)


def prodigy_choices():
    names = ["fee", "late", "rude"]
    options = [{"id": number, "text": name} for number, name in enumerate(names)]
    return as_lines(
        {"text": text, "options": options, "_view_id": "choice", "_input_hash": number}
        | {"accept": [names.index(label) for label in row or ["fee"]]}
        | {"answer": "accept" if row else ["reject", "ignore"][number > 6]}
        for number, (text, row) in ROWS
    )


def repeated_columns(*header):
    return as_csv(
        [*header, "Labels", "Labels", "Labels"],
        *(
            [text, f"AB-{number}", ["Open", "Done"][number % 2], *[*(row or ()), "", "", ""][:3]]
            for number, (text, row) in ROWS
        ),
    )


def survey(header):
    return as_csv(
        *header,
        *(
            [
                "2026-03-01 10:00",
                f"R_{n}x",
                n % 2,
                50 * (n % 3),
                ",".join(row or ()),
                text,
            ]
            for n, (text, row) in ROWS
        ),
    )


NAMES = ["StartDate", "ResponseId", "Finished", "Progress", "Q1", "Q2"]
QUESTIONS = ["What went wrong?", "Tell us more"]
CAPTIONS = ["Start Date", "Response ID", "Finished", "Progress", *QUESTIONS]
IMPORT_IDS = [json.dumps({"ImportId": name}) for name in NAMES]
EXPORTS = {
    "label_studio.json": tasks([annotation(*row)] if row else [] for row in LABELS),
    "label_studio_min.json": json.dumps(flat_tasks()),
    "label_studio.csv": flat_csv(),
    "doccano.jsonl": as_lines(
        {"id": n, "text": text, "label": list(row or ()), "Comments": []} for n, (text, row) in ROWS
    ),
    "doccano.csv": as_csv(
        ["id", "text", "label", "Comments"],
        *([n, text, "#".join(row or ()), ""] for n, (text, row) in ROWS),
    ),
    "prodigy.jsonl": prodigy_choices(),
    "jira.csv": repeated_columns("Summary", "Issue key", "Status"),
    "jira_in_german.csv": repeated_columns("Zusammenfassung", "Vorgangsschlüssel", "Status"),
    "qualtrics.csv": survey([NAMES, CAPTIONS, IMPORT_IDS]),
    "qualtrics_two_rows.csv": survey([NAMES, CAPTIONS]),
    "qualtrics_in_german.csv": survey([NAMES, ["Beginn", "Antwort", "Ende", "Stand", *QUESTIONS]]),
    "qualtrics_legacy.csv": survey([["V8", "V1", "V10", "V7", "Q1", "Q2"], NAMES[:4] + QUESTIONS]),
}


@pytest.mark.parametrize("name", EXPORTS)
def test_an_export_gives_its_texts_and_labels(save, name):
    dataset = read_dataset(save(name, EXPORTS[name]))
    assert (dataset.texts, dataset.labels, dataset.multilabel) == (TEXTS, LABELS, True)


@pytest.fixture(scope="module")
def model(tmp_path_factory):
    path = tmp_path_factory.mktemp("exports") / "model"
    run("train", SAMPLE, "-o", path, "--topics", "0")
    return path


@pytest.mark.parametrize("name", EXPORTS)
def test_prediction_keeps_every_row_and_column_of_an_export(save, tmp_path, model, name):
    content = EXPORTS[name]
    if name.endswith(".csv"):
        run("predict", model, save(name, content), "-o", tmp_path / "out.csv")
        header, *given = csv.reader(io.StringIO(content))
        written = [list(row.values())[: len(header)] for row in read_csv(tmp_path / "out.csv")]
    else:
        run("predict", model, save(name, content), "-o", tmp_path / "out.jsonl")
        lines = (tmp_path / "out.jsonl").read_text(encoding="utf-8").splitlines()
        given = json.loads(content if name.endswith("n") else f"[{content.replace(chr(10), ',')}]")
        pairs = zip(given, map(json.loads, lines), strict=True)
        written = [{key: after[key] for key in before} for before, after in pairs]
    assert written == given


def test_a_qualtrics_workbook_has_two_header_rows(tmp_path):
    rows = csv.reader(io.StringIO(EXPORTS["qualtrics_two_rows.csv"]))
    pd.DataFrame(rows).to_excel(tmp_path / "a.xlsx", header=False, index=False)
    assert read_dataset(tmp_path / "a.xlsx").labels == LABELS


def test_label_studio_annotators_vote_and_ground_truth_decides(save):
    fee, late = annotation("fee"), annotation("late")
    votes = [
        [fee, late, late],
        [fee, fee, annotation("late", ground_truth=True)],
        [annotation("late", was_cancelled=True), fee],
        [fee, late],
    ]
    dataset = read_dataset(save("a.json", tasks(votes)))
    assert dataset.labels == [("late",), ("late",), ("fee",), None]
    assert any("1 row (4)" in note and "evenly split" in note for note in dataset.notes)


def test_a_label_studio_task_may_have_a_file_to_itself(save):
    (task,) = json.loads(tasks([[annotation("fee")]]))
    dataset = read_dataset(save("1.json", json.dumps(task | {"predictions": []})))
    assert (dataset.texts, dataset.labels) == (TEXTS[:1], [("fee",)])


def test_two_label_studio_controls_are_a_question(save):
    both = annotation(["Money", "Fee"], kind="taxonomy")
    both["result"] += annotation(4, kind="rating", control="stars")["result"]
    path = save("a.json", tasks([[both], [both]]))
    with pytest.raises(GistlineError, match=r"\(problem, stars\).*--label"):
        read_dataset(path)
    assert read_dataset(path, ReadOptions(label="stars")).labels == [("4",)] * 2
    assert read_dataset(path, ReadOptions(label="problem")).labels == [("Money/Fee",)] * 2


def test_a_label_studio_rating_is_read_from_a_flat_export(save):
    rows = [[text, json.dumps([{"rating": n % 2 + 4}])] for n, text in enumerate(TEXTS)]
    dataset = read_dataset(save("a.csv", as_csv(["text", "quality"], *rows)))
    assert dataset.label_counts() == {"4": 6, "5": 6}


def test_spans_are_not_taken_for_labels(save):
    records = [{"id": n, "text": text, "label": [[0, 4, "WORD"]]} for n, text in enumerate(TEXTS)]
    with pytest.raises(GistlineError, match=r"row 1.*spans"):
        read_dataset(save("a.jsonl", as_lines(records)))


def binary(save, *answers, **options):
    records = [{"text": TEXTS[n], "label": label, "answer": it} for n, label, it in answers]
    return read_dataset(save("a.jsonl", as_lines(records)), ReadOptions(**options))


@pytest.mark.parametrize("label", [None, "answer"])
def test_prodigy_answers_about_one_label_are_two_classes(save, label):
    answers = [(0, "FEE", "accept"), (1, "FEE", "reject"), (2, "FEE", "ignore")]
    assert binary(save, *answers, label=label).labels == [("accept",), ("reject",), None]


def test_prodigy_answers_about_several_labels_are_gathered_by_text(save):
    dataset = binary(
        save,
        (0, "FEE", "accept"),
        (1, "FEE", "reject"),
        (0, "LATE", "reject"),
        (2, "LATE", "accept"),
        (3, "LATE", "ignore"),
        (2, "FEE", "ignore"),
    )
    assert (dataset.texts, dataset.multilabel) == (TEXTS[:4], True)
    assert dataset.labels == [("FEE",), (), ("LATE",), None]
    assert dataset.unknown_labels == [(), ("LATE",), ("FEE",), ()]


def test_prodigy_labels_that_were_all_accepted_are_plain_labels(save):
    dataset = binary(save, (0, "FEE", "accept"), (1, "LATE", "accept"))
    assert (dataset.labels, dataset.multilabel) == ([("FEE",), ("LATE",)], False)


def test_a_jira_comment_is_not_taken_for_the_text(save):
    rows = [
        [text, f"AB-{n}", "ab"[n % 2], "urgent" * (n % 2), f"01/Mar/26 9:15 AM;ann;{text} {text}"]
        for n, text in enumerate(TEXTS)
    ]
    header = ["Summary", "Issue key", "Component/s", "Component/s", "Comment"]
    dataset = read_dataset(save("a.csv", as_csv(header, *rows)))
    assert (dataset.texts, dataset.labels[:2]) == (TEXTS, [("a",), ("b", "urgent")])


def test_a_repeated_column_that_is_no_list_is_a_question(save):
    rows = [[text, "ab"[n % 2], "aab"[n % 3]] for n, text in enumerate(TEXTS)]
    with pytest.raises(GistlineError, match=r"\(label, label_2\)"):
        read_dataset(save("a.csv", as_csv(["text", "label", "label"], *rows)))


def test_surveymonkeys_second_header_row_is_not_a_response(tmp_path):
    texts, labels = reviews(20)
    columns = {"Why?": ["Open-Ended Response", *texts], "Verdict": ["Response", *labels]}
    dataset = read_dataset(write_csv(tmp_path / "survey.csv", **columns))
    assert (dataset.texts, dataset.label_counts()) == (texts, {"neg": 10, "pos": 10})
