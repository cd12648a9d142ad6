"""Scores a pipeline on files, and saves the scores and the misclassified rows."""

import json
import logging

from spacy.language import Language

from gistline.data.atomic import PathLike
from gistline.data.fingerprint import was_trained_on
from gistline.data.inputs import Paths, path_list
from gistline.data.options import ReadOptions
from gistline.data.outputs import check_output, output_file
from gistline.data.write import write_table
from gistline.pipeline.summary import summary_of
from gistline.workflow.evaluate import Evaluation, evaluate_dataset
from gistline.workflow.inputs import log_notes, read_test_rows
from gistline.workflow.predict import decision_of

logger = logging.getLogger("gistline")


def evaluate_files(
    nlp: Language,
    paths: Paths,
    reading: ReadOptions,
    output: PathLike | None = None,
    mistakes: PathLike | None = None,
    *,
    if_labelled: bool = False,
) -> Evaluation | None:
    """With `if_labelled`, a pipeline of topics alone has no scores, and that is not an error."""
    scores, inputs = None, path_list(paths)
    for path in filter(None, (output, mistakes)):
        check_output(path, inputs)
    if if_labelled and decision_of(nlp) is None:
        logger.info("The pipeline has topics alone, so there are no labels to score")
    else:
        dataset = read_test_rows(nlp, inputs, reading)
        scores = evaluate_dataset(nlp, dataset)
        if was_trained_on(dataset.texts, summary_of(nlp).get("fingerprint")):
            logger.warning("Many of these texts were trained on, so the scores are too high.")
    if scores and mistakes:
        _write_mistakes(scores, mistakes, inputs)
    if output:
        values = scores.to_json(misclassified=False) if scores else {}
        with output_file(output, inputs) as draft:
            draft.write_text(json.dumps(values, indent=2) + "\n", encoding="utf-8")
    return scores


def _write_mistakes(scores: Evaluation, path: PathLike, inputs: list[str]) -> None:
    columns, notes = ["row", "text", "label", "predicted", "confidence"], list[str]()
    with write_table(path, columns, inputs=inputs, notes=notes) as write_rows:
        write_rows(
            [
                [row, text, "|".join(labels), "|".join(predicted), round(float(confidence), 6)]
                for row, text, labels, predicted, confidence in scores.misclassified
            ]
        )
    log_notes(notes)
