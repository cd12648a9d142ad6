"""`gistline serve` on the loopback address: its rate beside fastText, and its memory under load.

With `peer MODEL PEER_MODEL`, this script is the same server with fastText behind it.
"""

import asyncio
import json
import logging
import random
import re
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from statistics import median

import fasttext
from harness import GISTLINE, labels_of, load, run_sections, show
from peers import fasttext_lines, train_fasttext

import gistline
from gistline.ship.service.app import make_app
from gistline.ship.service.batching import Rows
from gistline.ship.service.running import run_app

_CLIENTS = 8
_MALFORMED = (b"{", b'{"texts": [1]}', b'{"text": "a"}', b"\xff", b"[" * 5_000)

Answer = tuple[int, bytes]
"""The status and the body."""


def rate(data: Path) -> None:
    """Requests a second, each of one short text. The two servers take turns."""
    show("corpus", "Gistline", "fastText", "ratio")
    for name in ("banking77", "sentences"):
        train, test = load(data, name)
        texts = list(test.texts) * 4
        with tempfile.TemporaryDirectory() as scratch:
            model, peer = Path(scratch, "model"), Path(scratch, "peer.bin")
            gistline.save_pipeline(gistline.train(train.texts, labels_of(train), topics=0), model)
            train_fasttext(train.texts, labels_of(train)).save_model(str(peer))
            commands = (
                (*GISTLINE, "serve", model, "--port", 0),
                (sys.executable, __file__, "peer", model, peer),
            )
            turns = [[requests_a_second(command, texts) for command in commands] for _ in range(3)]
        ours, theirs = map(median, zip(*turns, strict=True))
        show(name, round(ours), round(theirs), f"{ours / theirs:.2f}×")


def endurance(data: Path) -> None:
    """Rounds of requests with ever new words, a tenth of them malformed, checked by `predict`."""
    train, test = load(data, "banking77")
    rng = random.Random(0)
    show("requests", "wrong answers", "memory, MB")
    with tempfile.TemporaryDirectory() as folder:
        gistline.save_pipeline(gistline.train(train.texts, labels_of(train)), folder)
        model = gistline.load(folder)
        with _server((*GISTLINE, "serve", folder, "--port", 0)) as (port, pid):
            for turn in range(1, 13):
                texts = [_with_new_words(text, rng) for text in rng.choices(test.texts, k=18_000)]
                rows = zip(texts, model.predict(texts).rows(), strict=True)
                requests: list[tuple[bytes, object]] = [(_body([text]), row) for text, row in rows]
                requests += [(body, None) for body in rng.choices(_MALFORMED, k=2_000)]
                rng.shuffle(requests)
                answers = asyncio.run(_ask(port, [body for body, _ in requests]))
                wrong = sum(
                    json.loads(body) != [row] if row else not 400 <= status < 500
                    for (_, row), (status, body) in zip(requests, answers, strict=True)
                )
                show(f"{turn * len(requests):,}", wrong, _megabytes(pid))


def serve_peer(model: str, peer: str) -> None:
    fitted = fasttext.load_model(peer)

    def predict(texts: list[str]) -> Rows:
        return [
            {"predicted": labels[0].removeprefix("__label__"), "confidence": float(scores[0])}
            for labels, scores in zip(*fitted.predict(fasttext_lines(texts)), strict=True)
        ]

    logging.basicConfig(level=logging.INFO, format="%(message)s")
    run_app(make_app(gistline.load(model), predict), "127.0.0.1", 0)


def _with_new_words(text: str, rng: random.Random) -> str:
    return " ".join([text, *(f"{rng.getrandbits(40):x}" for _ in range(6))])


def _body(texts: list[str]) -> bytes:
    return json.dumps({"texts": texts}).encode()


def _megabytes(pid: int) -> int:
    return int(Path(f"/proc/{pid}/statm").read_text().split()[1]) * 4096 // 10**6


def requests_a_second(command: Sequence[object], texts: Sequence[str]) -> float:
    """Of the server that `command` starts, with one text in each request."""
    bodies = [_body([text]) for text in texts]
    with _server(command) as (port, _):
        start = time.perf_counter()
        answers = asyncio.run(_ask(port, bodies))
        seconds = time.perf_counter() - start
    if any(status != 200 for status, _ in answers):
        raise SystemExit("A request failed.")
    return len(bodies) / seconds


@contextmanager
def _server(command: Sequence[object]) -> Iterator[tuple[int, int]]:
    """The port and the process id of a server that is ready."""
    with subprocess.Popen(list(map(str, command)), stderr=subprocess.PIPE, text=True) as process:
        try:
            ready = next(line for line in process.stderr or () if line.startswith("Ready"))
            yield int(ready.rpartition(":")[2]), process.pid
        finally:
            process.terminate()


async def _ask(port: int, bodies: list[bytes]) -> list[Answer]:
    """Each client waits for an answer before it asks again. An HTTP library would set the pace."""
    answers: list[Answer] = [(0, b"")] * len(bodies)
    head = b"POST /predict HTTP/1.1\r\nHost: localhost\r\nContent-Type: application/json\r\n"

    async def client(first: int) -> None:
        reader, writer = await asyncio.open_connection("127.0.0.1", port)
        for at in range(first, len(bodies), _CLIENTS):
            writer.write(b"%sContent-Length: %d\r\n\r\n%s" % (head, len(bodies[at]), bodies[at]))
            header = await reader.readuntil(b"\r\n\r\n")
            (length,) = re.findall(rb"content-length: (\d+)", header)
            answers[at] = int(header[9:12]), await reader.readexactly(int(length))
        writer.close()

    await asyncio.gather(*map(client, range(_CLIENTS)))
    return answers


if __name__ == "__main__":
    if sys.argv[1:2] == ["peer"]:
        serve_peer(*sys.argv[2:])
    else:
        run_sections(__doc__, {"rate": rate, "endurance": endurance})
