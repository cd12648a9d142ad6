"""`gistline serve`, as a real process on the loopback address."""

import asyncio
import json
import re
import signal
import socket
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager

import httpx
import pytest
from commands import refusal, run, write_csv
from planted import reviews

import gistline
from gistline.ship.service.app import MAX_REQUEST_BYTES
from gistline.ship.service.batching import Batcher

SECRET = "zanzibar"
TEXTS = [*reviews(60, seed=1)[0], "", "👍", "AT&amp;T <br> 很好", f"The {SECRET} was bad."]
JSON = {"content-type": "application/json"}
MALFORMED = [
    ("/predict", b"", "JSON object"),
    ("/predict", b'{"texts": ["zanzibar"', "not valid JSON"),
    ("/predict", b'["zanzibar"]', "JSON object"),
    ("/predict", b'{"text": "zanzibar"}', "texts: Field required"),
    ("/predict", b'{"texts": "zanzibar"}', "texts: Input should be a valid list"),
    ("/predict", b'{"texts": ["zanzibar", NaN]}', "texts.1"),
    ("/predict", b'{"texts": [["zanzibar"]]}', "texts.0"),
    ("/predict", b'{"texts": ["zanzibar"], "precision": 0.9}', "precision"),
    ("/predict", b'{"texts": ["zanzibar\xff"]}', "body"),
    ("/predict", b"[" * 100_000, ""),
    ("/explain", b'{"text": "zanzibar", "label": "other"}', 'no label "other"'),
    ("/explain", b'{"text": "zanzibar", "label": "\\ud800"}', "label"),
    ("/explain", json.dumps({"text": "a" * 100_001}).encode(), "at most 100000"),
]


@contextmanager
def serving(folder, *options):
    command = [sys.executable, "-m", "gistline", "serve", folder, "--port", "0", *options]
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.STDOUT}
    with subprocess.Popen(command, text=True, **pipes) as process:
        try:
            ready = next(line for line in process.stdout if line.startswith("Ready"))
            address = re.fullmatch(r"Ready at (http://127\.0\.0\.1:\d+)\n", ready)[1]
            with httpx.Client(base_url=address, trust_env=False, timeout=60) as client:
                yield process, client
        finally:
            process.kill()


@pytest.fixture(scope="module")
def client(saved):
    with serving(saved, "--min-confidence", "0.8", "--scores") as (_, client):
        yield client


@contextmanager
def request_in_progress(client, header):
    with socket.create_connection(("127.0.0.1", client.base_url.port), 60) as connection:
        head = f"POST /predict HTTP/1.1\r\nHost: x\r\nContent-Type: application/json\r\n{header}"
        connection.sendall(f"{head}\r\n\r\n".encode())
        yield connection


def test_clients_at_once_get_the_rows_of_the_command_whatever_else_is_sent(client, saved, tmp_path):
    table = write_csv(tmp_path / "in.csv", id=range(len(TEXTS)), text=TEXTS)
    lines = run("predict", saved, table, "--min-confidence", 0.8, "--scores", "--format", "jsonl")
    expected = [dict(list(json.loads(line).items())[2:]) for line in lines.out.splitlines()]

    def ask(turn):
        path, body, _ = MALFORMED[turn % len(MALFORMED)]
        assert client.post(path, content=body, headers=JSON).is_client_error
        rows = slice(turn, turn + turn % 3) if turn % 10 else slice(None)
        assert client.post("/predict", json={"texts": TEXTS[rows]}).json() == expected[rows]

    with ThreadPoolExecutor(8) as clients:
        list(clients.map(ask, range(len(TEXTS))))
    assert client.post("/predict", json={"texts": [None]}).json() == [expected[TEXTS.index("")]]


def test_explain_health_and_the_schema(client, nlp):
    answer = client.post("/explain", json={"text": TEXTS[0], "label": "neg"}).json()
    assert answer == gistline.explain(nlp, TEXTS[0], "neg").to_json()
    assert client.get("/health").json()["labels"] == ["neg", "pos"]
    schema = client.get("/openapi.json").json()
    assert set(schema["paths"]) == {"/predict", "/explain", "/health"}
    assert set(schema["components"]["schemas"]["Reasons"]["properties"]) == set(answer)


@pytest.mark.parametrize(("path", "body", "cause"), MALFORMED, ids=range(len(MALFORMED)))
def test_bad_input_is_named_and_not_repeated(client, path, body, cause):
    answer = client.post(path, content=body, headers=JSON)
    assert answer.status_code in (400, 422)
    assert cause in answer.json()["detail"]
    assert SECRET not in answer.text


def test_a_form_is_told_to_be_json(client):
    assert "Content-Type" in client.post("/predict", data={"texts": "good"}).json()["detail"]


def test_a_large_request_is_refused_before_it_is_read(client):
    with request_in_progress(client, f"Content-Length: {MAX_REQUEST_BYTES + 1}") as connection:
        assert connection.recv(12) == b"HTTP/1.1 413"
    with request_in_progress(client, "Transfer-Encoding: chunked") as connection:
        connection.sendall(b"%x\r\n" % (2 * MAX_REQUEST_BYTES) + b" " * (MAX_REQUEST_BYTES + 1))
        assert connection.recv(12) == b"HTTP/1.1 413"
    assert client.post("/predict", json={"texts": ["a"] * 10_001}).status_code == 413


def test_sigterm_finishes_a_request_and_no_text_is_logged(saved):
    body = json.dumps({"texts": TEXTS}).encode()
    with serving(saved) as (process, client):
        client.get(f"/health?text={SECRET}")
        client.post("/predict", content=MALFORMED[1][1], headers=JSON)
        header = f"Content-Length: {len(body)}\r\nExpect: 100-continue"
        with request_in_progress(client, header) as connection:
            assert connection.recv(100).startswith(b"HTTP/1.1 100")
            process.send_signal(signal.SIGTERM)
            with pytest.raises(httpx.TransportError):
                for _ in range(600):
                    client.get("/health")
                    time.sleep(0.05)
            connection.sendall(body)
            answer = connection.makefile("rb").read()
        assert len(json.loads(answer.partition(b"\r\n\r\n")[2])) == len(TEXTS)
        assert (process.wait(60), process.stdout.read()) == (0, "")


def test_a_port_that_is_taken_is_refused(saved):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        assert "another --port" in refusal("serve", saved, "--port", taken.getsockname()[1])


@pytest.mark.parametrize("is_quick", [True, False])
def test_requests_that_wait_together_share_a_call_and_a_failure_ends_only_those(is_quick):
    calls = []

    def predict(texts):
        calls.append(texts)
        return [{"size": 1 / len(text)} for text in texts]

    async def ask():
        batcher = Batcher(predict, is_quick)
        with pytest.raises(ZeroDivisionError):
            await batcher.rows([""])
        return await asyncio.gather(*map(batcher.rows, (["a", "bb"], [], ["cccc"])))

    assert asyncio.run(ask()) == [[{"size": 1}, {"size": 0.5}], [], [{"size": 0.25}]]
    assert calls == [[""], ["a", "bb", "cccc"]]


def test_after_warming_up_no_kernel_is_left_to_load(saved):
    script = """if True:
        import gistline, sys
        from numba.core.dispatcher import Dispatcher

        def loaded():
            modules = [m for name, m in sys.modules.items() if name.startswith("gistline")]
            kernels = [k for m in modules for k in vars(m).values() if isinstance(k, Dispatcher)]
            return {(k.__name__, types) for k in kernels for types in k.signatures}

        model = gistline.load(sys.argv[1])
        model.warm_up()
        before = loaded()
        assert before and "scipy.linalg" not in sys.modules
        model.predict(sys.argv[2:]), gistline.explain(model, sys.argv[2])
        assert loaded() == before, loaded() - before
    """
    # The first run may have to compile, which does import SciPy.
    for _ in range(2):
        done = subprocess.run([sys.executable, "-c", script, saved, *TEXTS], capture_output=True)
    assert done.returncode == 0, done.stderr.decode()
