"""The encoder's vectors, held to those of the transformers library."""

import os
import pickle
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

import numpy as np
import pytest
import torch
import transformers
from planted import reviews
from safetensors.numpy import load_file, save_file
from tiny_encoders import save_tiny_encoder

from gistline.errors import GistlineError
from gistline.models.encoder.encoder import Encoder
from gistline.models.encoder.loading import load_encoder
from gistline.models.encoder.torch_backend import TorchBackend
from gistline.saving import pack, unpack

TEXTS = [" ".join(text.split()[:5]) for text in reviews(12)[0]]
ODD = ["", " ", "👍", "\ud800", "\0", "</s>", " ".join(TEXTS)]
ROUNDING = 0.12
"""What 8 bits may cost in so narrow a model."""


def states_of(model, tokenizer, text):
    """Layers × pieces × width."""
    with torch.no_grad():
        ids = torch.tensor([tokenizer(text)["input_ids"]])
        return torch.cat(model(ids, output_hidden_states=True).hidden_states[1:]).numpy()


def error_of(vectors, expected):
    """The mean distance to the expected vectors, as a share of how far texts lie apart."""
    spread = np.linalg.norm(expected - expected.mean(axis=0), axis=-1).mean()
    return np.linalg.norm(vectors - expected, axis=-1).mean() / spread


def pooling_files(**config):
    module = {"path": "1_Pooling", "type": "sentence_transformers.models.Pooling"}
    return {"modules.json": [module], "1_Pooling/config.json": config}


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    path = tmp_path_factory.mktemp("base")
    save_tiny_encoder(path)
    return path


@pytest.fixture(scope="module")
def encoder(folder):
    return load_encoder(str(folder))


@pytest.mark.parametrize("head", [transformers.AutoModel, transformers.AutoModelForMaskedLM])
@pytest.mark.parametrize("family", ["bert", "roberta", "xlm-roberta"])
def test_the_8_bit_runtime_gives_each_layer_of_each_family(tmp_path, family, head):
    model, tokenizer = save_tiny_encoder(tmp_path, family, head)
    expected = np.stack([states_of(model, tokenizer, text).mean(axis=1) for text in TEXTS])
    encoder = load_encoder(str(tmp_path))
    vectors = encoder.pool(encoder.pieces.split(TEXTS), [1, 2, 3, 4])
    assert type(encoder.backend).__name__ == "OnnxBackend"
    assert error_of(vectors, expected) < ROUNDING
    # The longest window fits the position table.
    assert np.isfinite(encoder.encode(["a " * encoder.pieces.room * 2])).all()


@pytest.mark.parametrize(
    ("family", "precision"), [("distilbert", "auto"), ("mpnet", "auto"), ("roberta", "float32")]
)
def test_torch_serves_other_architectures_and_full_precision(tmp_path, family, precision):
    model, tokenizer = save_tiny_encoder(tmp_path, family)
    expected = np.stack([states_of(model, tokenizer, text).mean(axis=1) for text in TEXTS])
    saved = pack(load_encoder(str(tmp_path), precision=precision).to_state())
    encoder = replace(unpack(saved, Encoder.from_state, "encoder"), precision="float32")
    windows = encoder.pieces.windows(encoder.pieces.split(TEXTS))
    assert error_of(encoder.pool(encoder.pieces.split(TEXTS), [2, 4]), expected[:, 1::2]) < 1e-4
    assert error_of(encoder.backend.text_vectors(windows).detach().numpy(), expected[:, 3]) < 1e-4
    assert np.isfinite(encoder.encode([*ODD, "a " * encoder.pieces.room * 2])).all()


def test_torch_reads_the_8_bit_weights_as_it_would_on_a_gpu(encoder):
    windows = encoder.pieces.windows(encoder.pieces.split(TEXTS))
    pooled = TorchBackend.from_weights(encoder.weights, "float32").pool(windows, [4])
    assert error_of(pooled[:, 0], encoder.encode(TEXTS)) < ROUNDING


def test_bfloat16_gives_nearly_the_same_vectors(folder, encoder):
    vectors = load_encoder(str(folder), precision="bfloat16").encode(TEXTS)
    assert error_of(vectors, encoder.encode(TEXTS)) < 2 * ROUNDING


def test_the_largest_products_do_not_saturate(tmp_path):
    model, tokenizer = save_tiny_encoder(tmp_path)
    # Inputs and weights that are all near their peaks, and a row for each sign.
    block = model.encoder.layer[3]
    with torch.no_grad():
        block.intermediate.dense.weight *= 0.01
        block.intermediate.dense.bias[:] = 3
        block.output.dense.weight[:] = 0.005 * torch.randn(64, 1).sign()
    model.save_pretrained(tmp_path)
    expected = np.stack([states_of(model, tokenizer, text)[-1].mean(axis=0) for text in TEXTS])
    assert error_of(load_encoder(str(tmp_path)).encode(TEXTS), expected) < 2 * ROUNDING


def test_a_huge_dimension_does_not_drown_the_others(tmp_path):
    model, tokenizer = save_tiny_encoder(tmp_path)
    with torch.no_grad():
        model.encoder.layer[0].attention.output.LayerNorm.bias[0] = 150
        model.encoder.layer[0].intermediate.dense.weight[:, 0] *= 0.01
    model.save_pretrained(tmp_path)
    expected = np.stack([states_of(model, tokenizer, text)[0].mean(axis=0) for text in TEXTS])
    encoder = load_encoder(str(tmp_path))
    assert error_of(encoder.pool(encoder.pieces.split(TEXTS), [1])[:, 0], expected) < ROUNDING


@pytest.mark.parametrize("style", ["old names", "bfloat16"])
def test_older_and_smaller_files_are_read(tmp_path, encoder, style):
    model, _ = save_tiny_encoder(tmp_path)
    path = tmp_path / "model.safetensors"
    if style == "bfloat16":
        model.bfloat16().save_pretrained(tmp_path)
    else:
        old = {
            name.replace("Norm.weight", "Norm.gamma").replace("Norm.bias", "Norm.beta"): array
            for name, array in load_file(path).items()
        }
        save_file(old, path)
    assert error_of(load_encoder(str(tmp_path)).encode(TEXTS), encoder.encode(TEXTS)) < ROUNDING


def test_a_vector_is_the_same_to_the_bit_in_any_batch_or_thread(encoder):
    texts = [*reviews(60)[0], *ODD]
    with ThreadPoolExecutor(3) as pool:
        alone = np.concatenate(list(pool.map(lambda text: encoder.encode([text]), texts)))
    assert np.isfinite(alone).all()
    assert np.array_equal(encoder.encode(texts), alone)


def test_a_long_text_is_the_mean_over_all_its_windows(tmp_path):
    model, tokenizer = save_tiny_encoder(tmp_path)
    halves = ["a b c d e f", "g h i j k"]
    states = np.concatenate([states_of(model, tokenizer, half)[-1] for half in halves])
    encoder = load_encoder(str(tmp_path), window=8, precision="float32")
    assert encoder.encode([" ".join(halves)])[0] == pytest.approx(states.mean(axis=0), abs=1e-4)


@pytest.mark.parametrize(
    ("config", "pool"),
    [
        ({"pooling_mode_cls_token": True, "pooling_mode_mean_tokens": False}, lambda s: s[0]),
        ({"pooling_mode": "lasttoken"}, lambda s: s[-1]),
        ({"pooling_mode": "mean"}, lambda s: s.mean(axis=0)),
        ({"pooling_mode": "mean", "include_prompt": False}, lambda s: s[3:].mean(axis=0)),
    ],
)
def test_it_follows_the_models_pooling_prefix_and_limit(tmp_path, config, pool):
    files = pooling_files(**config) | {
        "sentence_bert_config.json": {"max_seq_length": 36},
        "config_sentence_transformers.json": {"prompts": {"p": "a: "}, "default_prompt_name": "p"},
    }
    model, tokenizer = save_tiny_encoder(tmp_path, "roberta", files=files)
    expected = np.stack([pool(states_of(model, tokenizer, f"a: {text}")[-1]) for text in TEXTS])
    encoder = load_encoder(str(tmp_path), window=500, precision="float32")
    assert error_of(encoder.encode(TEXTS), expected) < 1e-3
    assert encoder.pieces.conventions.length_limit == 36


@pytest.mark.parametrize(("name", "prefix"), [("e5-small-v2", "query: "), ("base5-small", "")])
def test_e5_gets_the_prefix_that_its_files_do_not_state(tmp_path, name, prefix):
    save_tiny_encoder(tmp_path / name)
    assert load_encoder(str(tmp_path / name)).pieces.conventions.prefix == prefix


def test_markup_and_special_tokens_in_a_text_are_not_obeyed(encoder):
    plain, marked, special = encoder.pieces.split(["a b", "a<br />\n<b>b</b>", "<pad>"])
    assert marked.tolist() == plain.tolist()
    assert 1 not in special


def test_it_survives_saving_and_pickling(encoder):
    expected = encoder.encode(TEXTS)
    saved = unpack(pack(encoder.to_state()), Encoder.from_state, "encoder")
    for copy in (saved, pickle.loads(pickle.dumps(encoder))):
        assert np.array_equal(copy.encode(TEXTS), expected)


def test_a_saved_encoder_of_the_wrong_shape_is_refused(encoder):
    state = encoder.to_state()
    state["weights"]["config"] = encoder.weights.config | {"intermediate_size": 7}
    with pytest.raises(GistlineError, match="damaged"):
        unpack(pack(state), Encoder.from_state, "encoder")


@pytest.mark.skipif(not hasattr(os, "fork"), reason="Windows does not fork")
def test_it_needs_no_torch_sends_no_telemetry_and_works_after_a_fork(folder):
    script = (
        "import multiprocessing, os, sys; sys.modules['torch'] = None\n"
        "from gistline.models.encoder.loading import load_encoder\n"
        "encoder = load_encoder(sys.argv[1])\n"
        "def total(_): return float(encoder.encode(sys.argv[2:])[:, 0].sum())\n"
        "print(total(0), *multiprocessing.get_context('fork').Pool(1).map(total, [0]))\n"
        "assert os.environ['ORT_DISABLE_TELEMETRY'] == '1'"
    )
    environment = {k: v for k, v in os.environ.items() if k != "ORT_DISABLE_TELEMETRY"}
    command = [sys.executable, "-c", script, folder, *TEXTS]
    done = subprocess.run(command, env=environment, capture_output=True, text=True, timeout=120)
    assert (done.returncode, done.stderr) == (0, "")
    parent, child = done.stdout.split()
    assert parent == child


def test_with_no_network_it_says_what_to_download_and_where_to_put_it(monkeypatch, tmp_path):
    monkeypatch.setattr("huggingface_hub.constants.HF_HUB_OFFLINE", True)
    monkeypatch.setattr("huggingface_hub.constants.HF_HUB_CACHE", str(tmp_path))
    with pytest.raises(GistlineError, match=r"hf download intfloat/e5-small-v2 .*ffb93f3") as error:
        load_encoder("intfloat/e5-small-v2")
    assert str(tmp_path) in str(error.value)


@pytest.mark.parametrize("damaged", ["config.json", "tokenizer.json", "model.safetensors"])
def test_a_damaged_base_model_is_refused_in_one_line(tmp_path, damaged):
    save_tiny_encoder(tmp_path)
    (tmp_path / damaged).write_text("{")
    with pytest.raises(GistlineError, match=r"cannot be loaded .* save_pretrained"):
        load_encoder(str(tmp_path))
