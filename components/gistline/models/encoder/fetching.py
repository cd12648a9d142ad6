"""Finds a base model's files: in a folder, in the hub's cache, or by downloading them once."""

from pathlib import Path

from gistline.errors import GistlineError, brief_cause

E5 = "intfloat/e5-small-v2"
MINILM = "sentence-transformers/all-MiniLM-L6-v2"
MULTILINGUAL = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"
REVISIONS = {
    E5: "ffb93f3bd4047442299a41ebb6fa998a38507c52",
    MINILM: "1110a243fdf4706b3f48f1d95db1a4f5529b4d41",
    MULTILINGUAL: "e8f8c211226b894fcb81acc59f3b34ba3efd5f42",
}
"""The commits that the default models were measured at."""
FILES = (
    "config.json",
    "modules.json",
    "1_Pooling/config.json",
    "sentence_bert_config.json",
    "tokenizer_config.json",
    "tokenizer.json",
    "README.md",
    "model.safetensors",
)
"""What each default model has. Other models may lack some."""
_OTHER_FILES = ("config_sentence_transformers.json", "*Pooling/config.json")


def fetch_model(name: str) -> Path:
    """The folder of `name`, which is a folder itself or a model on the Hugging Face hub."""
    if Path(name).is_dir():
        return Path(name)
    from huggingface_hub import hf_hub_download, snapshot_download

    try:
        if name not in REVISIONS:
            return Path(snapshot_download(name, allow_patterns=[*FILES, *_OTHER_FILES]))
        # A file of a known commit comes from the cache with no request at all.
        paths = [hf_hub_download(name, file, revision=REVISIONS[name]) for file in FILES]
    except Exception as error:  # The hub's client and its HTTP library each have their own.
        raise GistlineError(
            f'The model "{name}" cannot be loaded ({brief_cause(error)}). {_advice(name)}'
        ) from error
    return Path(paths[0]).parent


def _advice(name: str) -> str:
    from huggingface_hub.constants import HF_HUB_CACHE

    if name not in REVISIONS:
        return (
            "Check the name and the network connection. Or download the model on another "
            "computer, and give its folder as the base model."
        )
    return (
        f"It is downloaded once. With no network here, run `hf download {name} {' '.join(FILES)} "
        f"--revision {REVISIONS[name]} --cache-dir hub` on another computer, and copy what the "
        f"folder hub then holds into {HF_HUB_CACHE}"
    )
