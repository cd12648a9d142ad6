"""Where networks run, and in what precision. The device is spaCy's: see `spacy.require_gpu`."""

import os

import torch
from thinc.api import get_torch_default_device

from gistline.models.neural.spec import Precision
from gistline.native.threads import thread_count

torch.set_num_threads(min(torch.get_num_threads(), thread_count()))  # torch ignores CPU quotas.

# OpenMP's threads do not survive a fork, so a worker of `nlp.pipe(n_process=2)` would wait for
# them for ever. Windows does not fork.
if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=lambda: torch.set_num_threads(1))


def current_device() -> torch.device:
    """The GPU that spaCy was told to use, or else the CPU."""
    return get_torch_default_device()


def uses_bfloat16(precision: Precision, device: torch.device) -> bool:
    """For "auto", whether the hardware computes in it. Emulation is slower than float32."""
    if precision != "auto":
        return precision == "bfloat16"
    if device.type == "cuda":
        return torch.cuda.is_bf16_supported(including_emulation=False)
    return device.type == "cpu" and bool(torch.cpu.get_capabilities().get("avx512_bf16"))
