"""Starts the HTTP service, and stops it cleanly."""

import gc
import logging
import signal
import socket
import sys
from pathlib import Path
from typing import Any

from gistline.errors import GistlineError
from gistline.extras import require_extra
from gistline.workflow.predict import Request
from gistline.workflow.storage import AnyModel, as_model, load

logger = logging.getLogger("gistline")

_SECONDS_TO_FINISH = 25
"""Kubernetes and most supervisors kill a process 30 seconds after asking it to stop."""


def serve(
    model: AnyModel | str | Path,
    host: str = "127.0.0.1",
    port: int = 8000,
    *,
    min_confidence: float | None = None,
    precision: float | None = None,
    scores: bool = False,
) -> None:
    """Answer requests until Ctrl-C or SIGTERM. The last three options are those of `predict`."""
    require_extra("serve", "The service")
    from gistline.ship.service.app import make_app

    loaded = load(model) if isinstance(model, str | Path) else as_model(model)
    request = Request(min_confidence, precision, scores)
    request.announce(loaded)
    loaded.warm_up()
    run_app(make_app(loaded, lambda texts: request.predict(loaded, texts).rows(scores)), host, port)


def run_app(app: Any, host: str, port: int) -> None:
    """Run an ASGI application. On a signal to stop, the requests in progress are finished."""
    import uvicorn

    config = uvicorn.Config(
        app,
        log_level="warning",
        access_log=False,  # A client might put a text in the URL.
        ws="none",
        timeout_graceful_shutdown=_SECONDS_TO_FINISH,
    )
    config.load()
    gc.freeze()  # The collector need not look at the model and the libraries again.
    with _listen(host, port) as listener:
        # uvicorn raises the signal again when it is done, which would read as a failure.
        earlier = signal.signal(signal.SIGTERM, lambda *_: sys.exit(0))
        try:
            name = f"[{host}]" if ":" in host else host
            logger.info("Ready at http://%s:%d", name, listener.getsockname()[1])
            uvicorn.Server(config).run([listener])
        finally:
            signal.signal(signal.SIGTERM, earlier)


def _listen(host: str, port: int) -> socket.socket:
    if not host.strip():  # To a socket, an empty address means every one.
        raise GistlineError("--host is empty. Give an address, or leave it out for 127.0.0.1.")
    try:
        family = socket.AF_INET6 if ":" in host else socket.AF_INET
        listener = socket.create_server((host, port), family=family)
    except (OSError, TypeError) as error:
        raise GistlineError(
            f"Cannot listen on {host}, port {port}: {error}. Choose another --port or --host."
        ) from error
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener
