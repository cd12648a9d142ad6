"""A real Dask cluster on the loopback interface gives what one process gives."""

import logging
import os
import runpy
import shutil
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor

import dask.dataframe as dd
import numpy as np
import pandas as pd
import psutil
import pyarrow.parquet
import pytest
from commands import refusal
from distributed import Client
from planted import reviews, subject_labels, topic_corpus

import gistline
from gistline.data.options import ReadOptions
from gistline.errors import GistlineError
from gistline.models.topics.quality import perplexity
from gistline.ship.cluster import workers as cluster_workers
from gistline.ship.cluster.files import predict_on_cluster
from gistline.ship.cluster.frames import predict_dask
from gistline.ship.cluster.topics import train_topics_dask
from gistline.text.batch import Batch
from gistline.workflow.predict import Request, predict_files, rows_at_a_time
from gistline.workflow.storage import as_model, save_pipeline

READING = ReadOptions()
ALL_WORDS = {"settings": {"phrases": False, "max_doc_share": 1.0}}


@pytest.fixture(scope="module")
def cluster():
    with cluster_workers.local_cluster(2) as running:
        yield running


@pytest.fixture
def client(cluster):
    with Client(cluster) as connected:
        connected.wait_for_workers(2)
        yield connected


@pytest.fixture
def run(cluster, saved):
    def predict(data, output, model=saved, **options):
        predict_on_cluster(
            model, data, output, READING, cluster.scheduler_address, Request(**options)
        )

    return predict


def table(rows, seed=0):
    texts = ["NA", "", 'two\nlines, "quoted"', *reviews(rows - 3, seed)[0]]
    return pd.DataFrame({"id": [f"{row:05}" for row in range(rows)], "text": texts})


def partitioned(folder, parts=4, suffix="csv", rows=50):
    folder.mkdir(parents=True)
    for part in range(parts):
        getattr(table(rows, part), f"to_{suffix}")(folder / f"{part}.{suffix}", index=False)
    return folder


def assert_as_one_process(nlp, data, output, **options):
    sources = sorted(data.rglob("*.*"))
    assert [path.name for path in sorted(output.rglob("[!.]*.*"))] == [s.name for s in sources]
    for source in sources:
        expected = data.parent / f"expected{source.suffix}"
        predict_files(as_model(nlp), source, expected, READING, Request(**options))
        assert (output / source.relative_to(data)).read_bytes() == expected.read_bytes()


def test_a_local_cluster_listens_on_loopback_only_and_has_no_dashboard(cluster, client):
    processes = [psutil.Process(), *psutil.Process().children(recursive=True)]
    sockets = [socket for process in processes for socket in process.net_connections()]
    assert {socket.laddr.ip for socket in sockets if socket.status == "LISTEN"} == {"127.0.0.1"}
    assert not any(
        "bokeh" in type(app).__module__ for app in cluster.scheduler.http_application.applications
    )


@pytest.mark.parametrize("suffix", ["csv", "parquet"])
def test_partitions_are_scored_as_one_process_scores_them(nlp, run, tmp_path, suffix):
    partitioned(tmp_path / "data" / "year=2020", suffix=suffix)
    run(tmp_path / "data", tmp_path / "out", scores=True, min_confidence=0.6)
    assert_as_one_process(nlp, tmp_path / "data", tmp_path / "out", scores=True, min_confidence=0.6)
    assert not list(tmp_path.glob(".*.*"))


def test_one_output_file_has_the_bytes_that_one_process_writes(nlp, run, tmp_path, monkeypatch):
    monkeypatch.setattr("gistline.workflow.predict._MOST_ROWS", 20)
    data = partitioned(tmp_path / "data")
    run(data, tmp_path / "out.csv")
    predict_files(as_model(nlp), data, tmp_path / "expected.csv", READING)
    assert (tmp_path / "out.csv").read_bytes() == (tmp_path / "expected.csv").read_bytes()
    assert "\n00000,NA," in (tmp_path / "out.csv").read_text("utf-8")


@pytest.mark.parametrize("output", ["out", "out.csv"])
def test_the_doubts_of_all_partitions_are_counted(run, tmp_path, caplog, output):
    caplog.set_level("INFO", "gistline")
    run(partitioned(tmp_path / "data"), tmp_path / output, precision=0.9)
    assert "188 rows without doubt; 4 blank, 8 unfamiliar, 0 unsure" in caplog.text


def test_a_worker_opens_the_pipeline_once(run, client, tmp_path):
    client.run(lambda: cluster_workers._load.cache_clear())
    run(partitioned(tmp_path / "data", parts=8), tmp_path / "out")
    assert max(client.run(lambda: cluster_workers._load.cache_info().misses).values()) == 1


def fail_on_the_last_partition(run, data, output):
    """Leave a job unfinished, with its first partitions done."""
    (data / "9.csv").write_text('id,text\n1,fine\n2,"a quote that never closes')
    with pytest.raises(GistlineError, match=r"9\.csv"):
        run(data, output)
    (data / "9.csv").unlink()
    folder = output.with_name(f".{output.name}.unfinished")
    wait_until(lambda: list(folder.glob("*/[!.]*")))
    assert not output.exists()
    return folder


def wait_until(condition):
    deadline = time.monotonic() + 120
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.005)


def test_a_failed_job_resumes_from_its_finished_partitions(nlp, run, tmp_path):
    data, output = partitioned(tmp_path / "data", parts=8), tmp_path / "out"
    folder = fail_on_the_last_partition(run, data, output)
    finished = {file.stat().st_ino for file in folder.glob("*/[!.]*")}
    run(data, output)
    assert finished & {file.stat().st_ino for file in output.iterdir()}
    assert_as_one_process(nlp, data, output)


@pytest.mark.parametrize("change", ["model", "input", "options"])
def test_a_resumed_job_takes_nothing_from_another_job(nlp, run, tmp_path, change):
    data, output = partitioned(tmp_path / "data", parts=8), tmp_path / "out"
    fail_on_the_last_partition(run, data, output)
    options = {"min_confidence": 0.9} if change == "options" else {}
    if change == "input":
        for file in data.iterdir():
            file.write_text(file.read_text().replace("good", "poor"))
    if change == "model":
        nlp = gistline.train(reviews(80)[0], subject_labels(80), "en", topics=0, tune=False)
        save_pipeline(nlp, tmp_path / "other")
        run(data, output, tmp_path / "other")
    else:
        run(data, output, **options)
    assert_as_one_process(nlp, data, output, **options)


def test_a_killed_command_resumes_its_output_file(nlp, cluster, run, saved, tmp_path, caplog):
    data, output = tmp_path / "data.csv", tmp_path / "out.csv"
    table(8 * rows_at_a_time(as_model(nlp))).to_csv(data, index=False)
    address = cluster.scheduler_address
    arguments = ["predict", saved, data, "-o", output, "--scheduler", address]
    with subprocess.Popen([sys.executable, "-m", "gistline", *arguments]) as process:
        wait_until(lambda: process.poll() or list(tmp_path.glob(".out.csv.unfinished/[!.]*")))
        process.kill()
    assert not output.exists()
    with caplog.at_level(logging.INFO, "gistline"):
        run(data, output)
    assert "from an earlier run" in caplog.text
    predict_files(as_model(nlp), data, tmp_path / "expected.csv", READING)
    assert output.read_bytes() == (tmp_path / "expected.csv").read_bytes()


def test_an_output_folder_never_replaces_other_files_or_lies_in_the_input(run, tmp_path):
    data, other = partitioned(tmp_path / "data"), partitioned(tmp_path / "other")
    for output, problem in [(data, "replace"), (data / "out", "inside"), (other, "no record")]:
        with pytest.raises(GistlineError, match=problem):
            run(data, output)
    assert len(list(data.iterdir())) == len(list(other.iterdir())) == 4


def test_a_worker_refuses_a_pipeline_that_changed_during_the_job(saved, tmp_path):
    model = cluster_workers.SavedModel.at(shutil.copytree(saved, tmp_path / "model"))
    (tmp_path / "model" / "ngram_textcat" / "chosen.cfg").write_text("changed")
    with pytest.raises(GistlineError, match="not the pipeline that this job began with"):
        model.load()


@pytest.mark.parametrize("by_path", [True, False])
def test_a_dataframe_gets_the_scores_of_one_process(nlp, saved, client, by_path):
    rows = table(90).assign(topic="theirs")
    rows.loc[5, "text"] = None
    frame = dd.from_pandas(rows, npartitions=3)
    frame = frame[(frame["id"] < "00030") | (frame["id"] >= "00060")]  # One partition is empty.
    scored = predict_dask(frame, saved if by_path else nlp, scores=True).compute()
    expected = gistline.predict(nlp, rows["text"][scored.index])
    assert len(scored) == 60
    assert scored["predicted"].fillna("").tolist() == [label or "" for label in expected.predicted]
    assert scored["topic_2"].isna().tolist() == [topic is None for topic in expected.topic]
    np.testing.assert_allclose(scored[["score:neg", "score:pos"]], expected.scores, atol=1e-6)


def test_lists_of_labels_can_be_saved_as_parquet(client, tmp_path):
    texts, labels = reviews(80)
    nlp = gistline.train(
        texts, list(map(list, zip(labels, subject_labels(80), strict=True))), "en", 0, False
    )
    frame = dd.from_pandas(pd.DataFrame({"text": texts}), npartitions=2)
    predict_dask(frame, nlp).to_parquet(tmp_path / "out")
    written = pyarrow.parquet.read_table(tmp_path / "out")["predicted"].to_pylist()
    assert written == gistline.predict(nlp, texts).predicted


def test_a_missing_column_is_named_before_anything_runs(nlp):
    with pytest.raises(GistlineError, match=r'no column "body"\. Its columns are id, text'):
        predict_dask(dd.from_pandas(table(5)), nlp, text="body")


def test_topics_from_partitions_are_within_one_percent_of_one_process(client):
    texts, _ = topic_corpus(6, count=3600)
    texts, held_out = texts[:3000], texts[3000:]
    frame = dd.from_pandas(pd.DataFrame({"text": texts}), npartitions=5)
    sample_characters = sum(map(len, texts)) // 20

    def measure(nlp):
        model = nlp.get_pipe("topic_tagger").fitted
        assert len(model.terms) == 6 * 15
        counts = model.counter.count(Batch(held_out))
        return perplexity(model.lda.topic_terms(), model.lda.infer, counts)

    options = {"lang": "en", "topics": 6, "components": {"topic_tagger": ALL_WORDS}}
    spread = train_topics_dask(frame, sample_characters=sample_characters, **options)
    assert measure(spread) == pytest.approx(measure(gistline.train(texts, **options)), rel=0.01)
    # A sample alone would have counted a twentieth of the words.
    assert spread.get_pipe("topic_tagger").fitted.lda.term_counts.sum() == pytest.approx(
        3000 * 40, rel=1e-3
    )


def test_a_cluster_fits_the_topics_that_one_machine_fits_on_a_large_corpus(client, monkeypatch):
    texts, _ = topic_corpus(6, count=1500)
    frame = dd.from_pandas(pd.DataFrame({"text": texts}), npartitions=4)
    spread = train_topics_dask(frame, lang="en", topics=5, sample_characters=50_000)
    monkeypatch.setattr("gistline.text.corpus.SAMPLE_CHARACTERS", 50_000)
    alone = gistline.train(texts, lang="en", topics=5)
    taggers = [nlp.get_pipe("topic_tagger") for nlp in (spread, alone)]
    assert taggers[0].labels == taggers[1].labels
    np.testing.assert_allclose(taggers[0].topic_terms, taggers[1].topic_terms, atol=1e-4)


def test_the_scores_are_the_same_when_a_worker_is_killed_midway(nlp, run, client, tmp_path):
    data, output = partitioned(tmp_path / "data", parts=30, rows=300), tmp_path / "out"
    victim = psutil.Process(min(client.run(os.getpid).values()))
    with ThreadPoolExecutor(1) as pool:
        job = pool.submit(run, data, output)
        wait_until(lambda: list(tmp_path.glob(".out.unfinished/[!.]*")))
        victim.kill()
        assert not job.done()
        job.result()
    assert_as_one_process(nlp, data, output)


def test_the_command_starts_a_local_cluster(nlp, command, saved, tmp_path):
    data = partitioned(tmp_path / "data", suffix="parquet")
    finished = command("predict", saved, data, "-o", tmp_path / "out", "--scheduler", "local")
    assert (finished.returncode, finished.stdout) == (0, ""), finished.stderr
    assert "Traceback" not in finished.stderr
    assert_as_one_process(nlp, data, tmp_path / "out")


def test_without_the_extra_the_error_says_how_to_install_it(monkeypatch):
    monkeypatch.setitem(sys.modules, "distributed", None)
    with pytest.raises(GistlineError, match=r'pip install "\.\[dask\]"'):
        runpy.run_path(cluster_workers.__file__)


def test_an_output_folder_keeps_other_files_and_loses_its_earlier_partitions(run, tmp_path):
    output = tmp_path / "out"
    run(partitioned(tmp_path / "more", parts=4), output)
    (output / "NOTES.md").write_text("mine")
    run(partitioned(tmp_path / "fewer", parts=2), output)
    assert len(list(output.glob("*.csv"))) == 2
    assert (output / "NOTES.md").read_text() == "mine"


def test_a_partition_named_as_a_result_column_is_refused(saved, tmp_path):
    (tmp_path / "data").mkdir()
    partitioned(tmp_path / "data" / "topic=billing")
    arguments = "predict", saved, tmp_path / "data", "-o", tmp_path / "out", "--scheduler", "local"
    assert 'partitioned by "topic"' in refusal(*arguments)
