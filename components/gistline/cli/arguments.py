"""Arguments and options that several commands share."""

from typing import Annotated

from typer import Argument, Option

Data = Annotated[
    list[str],
    Argument(help="Files, folders or archives; - is standard input.", show_default=False),
]
Model = Annotated[
    str, Argument(help="A pipeline's folder, or an installed pipeline's name.", show_default=False)
]
AsJson = Annotated[bool, Option("--json", help="Print JSON.")]
GpuId = Annotated[int, Option(min=-1, help="The GPU for neural components; -1 is the CPU.")]
Seed = Annotated[int, Option(min=0, max=2**31 - 1, help="The same seed gives the same result.")]
TestShare = Annotated[float, Option(help="The share of the labelled rows to hold out.")]
Balance = Annotated[bool, Option("--balance", help="Sample every class down to the smallest.")]


def choose_device(gpu_id: int) -> None:
    """Call this before a pipeline is loaded or made."""
    if gpu_id >= 0:
        from gistline.workflow.neural import use_gpu

        use_gpu(gpu_id)
