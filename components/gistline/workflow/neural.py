"""Trains a pipeline around one of the dense classifiers, on the CPU or a GPU."""

from pathlib import Path
from typing import Any

import spacy
from spacy.language import Language

from gistline.data.dataset import Dataset
from gistline.errors import GistlineError
from gistline.extras import require_extra
from gistline.pipeline.assembly import CLASSIFIERS
from gistline.workflow.fitting import Configs, fit_pipeline

_MODELS_WITH = {
    "vectors": ("vectors", "bilstm"),
    "base_model": ("encoder", "transformer"),
    "epochs": ("bilstm", "transformer"),
    "resume": ("bilstm", "transformer"),
}


def use_gpu(gpu_id: int) -> None:
    """Run the networks that are trained or loaded from now on on this GPU. -1 changes nothing."""
    if gpu_id < 0:
        return
    try:
        spacy.require_gpu(gpu_id)
    except (RuntimeError, ValueError) as error:
        raise GistlineError(
            f"GPU {gpu_id} cannot be used ({str(error).rstrip('.')}). It takes an NVIDIA GPU of "
            "that number, a CUDA build of torch, and CuPy. For the CPU, give --gpu-id -1."
        ) from error


def train_neural(
    dataset: Dataset,
    model: str,
    lang: str | None = None,
    topics: int | str | None = None,
    seed: int = 0,
    gpu_id: int = -1,
    vectors: str | Path | None = None,
    base_model: str | Path | None = None,
    epochs: int | None = None,
    resume: bool = False,
    work_dir: str | Path | None = None,
    components: Configs | None = None,
) -> Language:
    """As `train_dataset`, for `model` "vectors", "bilstm", "encoder" or "transformer".

    vectors: A file of word vectors, or a pipeline that has some. By default they are trained.
    base_model: A Hugging Face model's name or folder. By default the language decides.
    work_dir: Where a network is saved after each epoch, and where `resume` finds it.
    """
    if model not in CLASSIFIERS:
        raise GistlineError(f'There is no model "{model}". Choose from {", ".join(CLASSIFIERS)}.')
    options = {
        "vectors": vectors and str(vectors),
        "base_model": base_model and str(base_model),
        "epochs": epochs,
        "resume": resume or None,
    }
    own = _given_options(model, options)
    if work_dir and model in _MODELS_WITH["resume"]:
        own["work_dir"] = str(work_dir)
    if not any(dataset.labels):
        raise GistlineError(f'The model "{model}" needs labels. For topics alone, leave it out.')
    if model != "vectors":
        require_extra("neural", f'The model "{model}"')
    elif "vectors" not in own | dict((components or {}).get(CLASSIFIERS[model], {})):
        require_extra("vectors", "Training word vectors")
    use_gpu(gpu_id)

    nlp = fit_pipeline(dataset, lang, {CLASSIFIERS[model]: own}, topics, seed, components)
    if "work_dir" in own:  # They belong to this run, and not to the pipeline.
        nlp.get_pipe_config(CLASSIFIERS[model]).update(work_dir=None, resume=False)
    return nlp


def _given_options(model: str, options: dict[str, Any]) -> dict[str, Any]:
    given = {name: value for name, value in options.items() if value is not None}
    for name in given:
        if model not in _MODELS_WITH[name]:
            raise GistlineError(
                f'The model "{model}" has no use for --{name.replace("_", "-")}. '
                f"Leave it out, or choose {' or '.join(_MODELS_WITH[name])}."
            )
    return given
