"""A damaged pipeline is refused in plain words, before any kernel sees it."""

import io
import json
import shutil
import zipfile
from contextlib import suppress

import numpy as np
import pytest
import spacy
from hypothesis import given
from hypothesis import strategies as st
from planted import reviews

import gistline
from gistline import saving
from gistline.data import limits
from gistline.errors import GistlineError
from gistline.saving import pack
from gistline.workflow.storage import load_pipeline

TRAINED = ["ngram_textcat", "topic_tagger"]
TEXTS = [*reviews(8, seed=1)[0], "", "unheard of"]


@pytest.fixture(scope="module")
def victim(saved):
    return spacy.load(saved)


@pytest.fixture
def copy(saved, tmp_path):
    return shutil.copytree(saved, tmp_path / "model")


def rezipped(content, changes):
    buffer = io.BytesIO()
    with zipfile.ZipFile(io.BytesIO(content)) as old, zipfile.ZipFile(buffer, "w") as new:
        for name in old.namelist():
            new.writestr(name, changes.get(name, bytes)(old.read(name)), zipfile.ZIP_DEFLATED)
    return buffer.getvalue()


def variants(value, change):
    """Copies of a state, in each of which one array has been changed."""
    if isinstance(value, np.ndarray):
        yield change(value)
    elif isinstance(value, dict):
        for key, inner in value.items():
            yield from (value | {key: changed} for changed in variants(inner, change))
    elif isinstance(value, list) and value:
        yield from ([changed, *value[1:]] for changed in variants(value[0], change))


@pytest.mark.parametrize(
    "file", ["config.cfg", "meta.json", "vocab/strings.json", *(f"{n}/state.zip" for n in TRAINED)]
)
def test_a_truncated_file_is_refused(copy, file):
    content = (copy / file).read_bytes()
    (copy / file).write_bytes(content[: len(content) // 8])
    with pytest.raises(GistlineError, match="Copy the pipeline again"):
        load_pipeline(copy)


def test_a_missing_state_is_named(copy):
    (copy / "topic_tagger" / "state.zip").unlink()
    with pytest.raises(GistlineError, match=r"state\.zip is missing"):
        spacy.load(copy)


def test_the_command_reports_damage_in_one_line(command, copy):
    (copy / "ngram_textcat" / "state.zip").write_bytes(b"PK")
    finished = command("predict", copy, "-", input="a good film\n")
    assert finished.returncode == 1
    assert finished.stderr.startswith("Error: The saved ngram_textcat is damaged")
    assert finished.stderr.count("\n") == 1


@pytest.mark.parametrize("name", TRAINED)
@given(data=st.data())
def test_a_changed_byte_is_refused_or_changes_nothing(nlp, victim, name, data):
    content = nlp.get_pipe(name).to_bytes()
    changed = bytearray(content)
    changed[-data.draw(st.integers(1, len(content)))] ^= data.draw(st.integers(1, 255))
    with suppress(GistlineError):
        assert victim.get_pipe(name).from_bytes(bytes(changed)).to_bytes() == content


def test_an_edited_label_is_refused_even_in_a_sound_zip(nlp, victim):
    content = nlp.get_pipe("ngram_textcat").to_bytes()
    swap = {"state.json": lambda text: text.replace(b'["neg", "pos"]', b'["pos", "neg"]')}
    with pytest.raises(GistlineError, match="invalid checksum"):
        victim.get_pipe("ngram_textcat").from_bytes(rezipped(content, swap))


def test_a_state_that_expands_out_of_proportion_is_refused(nlp, victim, monkeypatch):
    monkeypatch.setattr(limits, "FREE_EXPANSION_BYTES", 0)
    content = rezipped(nlp.get_pipe(TRAINED[1]).to_bytes(), {"0.npy": lambda _: bytes(2**24)})
    with pytest.raises(GistlineError, match="expands to more than"):
        victim.get_pipe(TRAINED[1]).from_bytes(content)


def test_a_newer_format_says_how_to_get_a_newer_plugin(copy):
    file = copy / "ngram_textcat" / "state.zip"
    newer = json.dumps({"format": saving.FORMAT + 1}).encode()
    file.write_bytes(rezipped(file.read_bytes(), {"state.json": lambda _: newer}))
    with pytest.raises(GistlineError, match="Install a newer Gistline"):
        spacy.load(copy)


@pytest.mark.parametrize("name", TRAINED)
@pytest.mark.parametrize(
    "change",
    [
        pytest.param(lambda array: array[1:], id="shorter"),
        pytest.param(lambda array: np.concatenate([array, array]), id="longer"),
        pytest.param(lambda array: array[None], id="another-dimension"),
        pytest.param(lambda array: array[::-1], id="reversed"),
        pytest.param(lambda array: array.astype(np.int64) + 2**31 - 1, id="large-indexes"),
        pytest.param(lambda array: array.astype(np.int64) - 5, id="negative-indexes"),
        pytest.param(lambda array: array.astype(np.float16), id="half-floats"),
        pytest.param(lambda array: array.astype(array.dtype.newbyteorder()), id="byte-order"),
        pytest.param(lambda array: array.astype("U3"), id="strings"),
        pytest.param(np.zeros_like, id="zeros"),
    ],
)
def test_a_bad_array_under_a_valid_checksum_is_refused_or_harmless(nlp, victim, name, change):
    states = list(variants(nlp.get_pipe(name).to_state(), change))
    assert len(states) >= 5
    for state in states:
        with suppress(GistlineError):
            victim.get_pipe(name).from_bytes(pack(state))
            result = gistline.predict(victim, TEXTS)
            assert np.isfinite(result.scores).all()
            assert np.isfinite(result.topics).all()
    victim.get_pipe(name).from_bytes(nlp.get_pipe(name).to_bytes())


def test_an_array_of_pickled_objects_is_never_unpickled(victim, monkeypatch):
    monkeypatch.setattr(np, "save", lambda file, array, **_: np.lib.format.write_array(file, array))
    content = pack({"topics": np.array([print], object)})
    with pytest.raises(GistlineError, match="allow_pickle"):
        victim.get_pipe("topic_tagger").from_bytes(content)
