"""Arguments and options that several commands share."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from gistline.errors import GistlineError

Data = Annotated[
    list[str],
    Argument(help="Files, folders or archives; - is standard input.", show_default=False),
]
Model = Annotated[
    str, Argument(help="A pipeline's folder, or an installed pipeline's name.", show_default=False)
]
Corrections = Annotated[
    list[Path] | None,
    Option(help="A sheet whose correction column gives labels. May repeat; later files win."),
]
MinConfidence = Annotated[
    float | None, Option(min=0, max=1, help="Leave the label empty below this score.")
]
Precision = Annotated[
    float | None,
    Option(min=0, max=1, help="Keep only labels that are this often right, such as 0.95."),
]
AllScores = Annotated[
    bool, Option("--scores", help="Add every label's score and every topic's share.")
]
AsJson = Annotated[bool, Option("--json", help="Print JSON.")]
GpuId = Annotated[int, Option(min=-1, help="The GPU for neural components; -1 is the CPU.")]
Seed = Annotated[int, Option(min=0, max=2**31 - 1, help="The same seed gives the same result.")]
TestShare = Annotated[float, Option(help="The share of the labelled rows to hold out.")]
Balance = Annotated[bool, Option("--balance", help="Sample every class down to the smallest.")]


def choose_device(gpu_id: int) -> None:
    """Run the networks that are trained or loaded from now on on this GPU. -1 changes nothing."""
    if gpu_id < 0:
        return
    import spacy

    try:
        spacy.require_gpu(gpu_id)
    except (RuntimeError, ValueError) as error:
        raise GistlineError(
            f"GPU {gpu_id} cannot be used ({str(error).rstrip('.')}). It takes an NVIDIA GPU of "
            "that number, a CUDA build of torch, and CuPy. For the CPU, give --gpu-id -1."
        ) from error
