"""`gistline train`."""

import logging
from dataclasses import replace
from pathlib import Path
from typing import Annotated, Any

from typer import Option

from gistline.cli.arguments import Balance, Corrections, Data, GpuId, Seed, choose_device
from gistline.cli.printing import print_topics, say
from gistline.cli.reading import reads_data
from gistline.cli.scores import print_scores
from gistline.cli.settings import parse_components, parse_topics, read_classes
from gistline.data.options import ReadOptions
from gistline.models.registry import CLASSIFIERS, DEFAULT

logger = logging.getLogger("gistline")
_MOST_LABELS = 20
_FEW, _FEW_A_LABEL = 2_000, 50


def _neural(*names: str, **options: Any) -> Any:
    return Option(*names, rich_help_panel="Other models than ngrams", **options)


@reads_data
def train(
    data: Data,
    reading: ReadOptions,
    output: Annotated[Path, Option("--output", "-o", help="The folder to save the pipeline in.")],
    test: Annotated[list[Path] | None, Option(help="Score on this file. May repeat.")] = None,
    test_share: Annotated[
        float | None, Option(help="The share to hold out. By default 0.2, or folds for few rows.")
    ] = None,
    classes: Annotated[
        str | None,
        Option(help='Names, as in billing,delivery, or a file of "name: description" lines.'),
    ] = None,
    corrections: Corrections = None,
    lang: Annotated[str | None, Option(help="Such as en or zh. By default, detected.")] = None,
    topics: Annotated[
        str | None, Option(help="A number, auto, or 0. By default 10, or fewer for few texts.")
    ] = None,
    topic_model: Annotated[
        str, Option(help="lda, or clusters of an encoder's vectors, which suit short texts.")
    ] = "lda",
    tune: Annotated[bool, Option(help="Choose the features by cross-validation.")] = True,
    seed: Seed = 0,
    balance: Balance = False,
    unlabelled: Annotated[
        list[Path] | None, Option(help="More text, for topics and word vectors. May repeat.")
    ] = None,
    seed_words: Annotated[
        list[str] | None, Option(help="Ask for a topic, as in delivery=late,courier. May repeat.")
    ] = None,
    add_stop_words: Annotated[
        list[str] | None, Option(help="More words to leave out, as in acme,flight. May repeat.")
    ] = None,
    stop_words: Annotated[
        Path | None, Option(help="A stop list in place of the language's, a word a line.")
    ] = None,
    settings: Annotated[
        list[str] | None, Option("--set", help="As in ngram_textcat.settings.C=3. May repeat.")
    ] = None,
    model: Annotated[
        str | None,
        Option(help=f"One of {', '.join(CLASSIFIERS)}. By default {DEFAULT}."),
    ] = None,
    gpu_id: GpuId = -1,
    vectors: Annotated[Path | None, _neural(help="Word vectors to start from.")] = None,
    base_model: Annotated[
        str | None, _neural(help="The pretrained model's name or folder.")
    ] = None,
    epochs: Annotated[int | None, _neural(min=1, help="The most passes over the data.")] = None,
    resume: Annotated[bool, _neural("--resume", help="Go on from an interrupted run.")] = False,
) -> None:
    """Train a classifier and topics, score them on held-out rows, and save the pipeline."""
    from gistline.runtime.spec import make_spec
    from gistline.workflow.topics import describe_topics
    from gistline.workflow.train import train_files

    components = parse_components(
        settings or [], seed_words or [], stop_words, add_stop_words or []
    )
    options = {"vectors": vectors, "base_model": base_model, "epochs": epochs, "resume": resume}
    spec = make_spec(
        model,
        lang,
        parse_topics(topics),
        tune,
        seed,
        components,
        topic_model=topic_model,
        classes=read_classes(classes),
        **options,
    )
    choose_device(gpu_id)
    nlp, held_out = train_files(
        data,
        output,
        replace(reading, balance=balance, seed=seed),
        spec,
        test_paths=test or (),
        test_share=test_share,
        unlabelled_paths=unlabelled or (),
        corrections=corrections or (),
    )
    if held_out:
        print_scores(held_out, _MOST_LABELS)
        say()
    if nlp.topics:
        say("Topics")
        print_topics(describe_topics(nlp))
    logger.info("Saved the pipeline in %s", output)
    labelled = sum(nlp.record.label_counts.values())
    is_default = isinstance(nlp.spec.classifier, CLASSIFIERS[DEFAULT])
    if is_default and labelled < max(_FEW, _FEW_A_LABEL * len(nlp.labels)):
        logger.info("With this few labelled texts, --model encoder is often far more accurate.")
