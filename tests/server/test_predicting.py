import asyncio
import os
import re
import signal
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

import httpx
import pytest
import schemathesis
from fastapi.testclient import TestClient
from hypothesis import HealthCheck, given, settings

from sortal import limits
from sortal.errors import InputError
from sortal.model import Model
from sortal.server import batching, predicting
from sortal.server.hosting import LOOPBACK, is_loopback, listen
from sortal.server.predicting import create_app

TOKEN = "a-test-token"
BEARER = {"Authorization": f"Bearer {TOKEN}"}


def client_of(model, token=None):
    return TestClient(create_app(model, token), base_url="http://localhost")


def predictions(client, texts, **options):
    return client.post("/predict", json={"texts": texts, **options}).raise_for_status().json()["predictions"]


@pytest.fixture(scope="module")
def client(tiny_model):
    return client_of(tiny_model)


@pytest.mark.parametrize("copies", [1, 2000])  # answered on the event loop, and on a thread
def test_answers_are_the_models_own(client, tiny_model, copies):
    texts = ["The courier!", "invoice", "", None, "n/a", "zxqv"] * copies
    answers, got = tiny_model.answer(texts), predictions(client, texts)
    assert [each["category"] for each in got[:5]] == ["delivery", "billing", None, None, None]
    assert [each["confidence"] for each in got] == pytest.approx(answers.confidence, abs=1e-4)
    assert [(each["because"], each["review"]) for each in got] == list(
        zip(answers.because, answers.review, strict=True)
    )


def test_requests_that_arrive_together_share_a_call_and_get_their_own_answers(tiny_model, monkeypatch):
    transport, sizes, answer = httpx.ASGITransport(create_app(tiny_model)), [], Model.answer
    monkeypatch.setattr(Model, "answer", lambda model, texts, *_: sizes.append(len(texts)) or answer(model, texts))
    requests = [["invoice"], [], ["courier", "invoice", ""], ["courier"]] * 5

    async def post_all():
        async with httpx.AsyncClient(transport=transport, base_url="http://localhost") as client:
            return await asyncio.gather(*(client.post("/predict", json={"texts": texts}) for texts in requests))

    got = [[each["category"] for each in response.json()["predictions"]] for response in asyncio.run(post_all())]
    assert got == [["billing"], [], ["delivery", "billing", None], ["delivery"]] * 5
    assert sizes == [25]


def test_explain_adds_evidence_and_changes_nothing_else(client, tiny_model):
    texts = ["👍 café courier", ""]
    explained = predictions(client, texts, explain=True)
    evidence = [each.pop("evidence") for each in explained]
    assert explained == predictions(client, texts)
    strongest = {"start": 7, "end": 14, "word": "courier", "concept": "courier", "broader": "messenger"}
    assert evidence[0][0] == {**strongest, "weight": tiny_model.explain(texts)[0].evidence[0].weight}
    assert evidence[1] == []


def test_a_multi_label_model_lists_its_categories_with_their_types(tiny_model):
    got = predictions(client_of(replace(tiny_model, categories=[7, 9], multi_label=True)), ["café", "invoice", "zxqv"])
    assert [(each["category"], each["categories"]) for each in got] == [(9, [7, 9]), (7, [7]), (None, [])]


@pytest.mark.parametrize(
    ("body", "cause"),
    [
        (b"", "Invalid JSON"),
        (b'{"texts": ["\xff"]}', "Invalid JSON"),
        (b'{"texts": ["\\ud800"]}', "Invalid JSON"),
        (b"[" * 100_000, "Invalid JSON"),
        (b"{}", "texts: Field required"),
        (b'{"texts": "one"}', "texts: Input should be a valid array"),
        (b'{"texts": ["a", 3]}', "texts.1: Input should be a valid string"),
        (b'{"texts": [], "explain": "yes"}', "explain: Input should be a valid boolean"),
        (b'{"texts": [], "explian": true}', "explian: Extra inputs"),
    ],
    ids=lambda value: str(value)[:30],
)
def test_a_bad_body_is_refused_with_the_cause(client, body, cause):
    response = client.post("/predict", content=body)
    assert response.status_code == 422
    assert cause in response.json()["detail"]


@pytest.mark.parametrize(
    ("count", "size", "explain", "limit"),
    [
        (limits.REQUEST_TEXTS + 1, 0, False, limits.REQUEST_TEXTS),
        (1, limits.TEXT_BYTES + 1, False, limits.TEXT_BYTES),
        (1, limits.EXPLAIN_REQUEST_BYTES, True, limits.EXPLAIN_REQUEST_BYTES),
    ],
)
def test_a_request_past_a_limit_is_told_the_limit(client, count, size, explain, limit):
    response = client.post("/predict", json={"texts": ["a" * size] * count, "explain": explain})
    assert response.status_code == 413
    assert str(limit) in response.json()["detail"].replace(",", "")


@pytest.mark.parametrize(
    ("headers", "status", "most_read"),
    [(BEARER, 413, limits.REQUEST_BYTES + 10**6), ({**BEARER, "Content-Length": str(10**8)}, 413, 0), ({}, 401, 0)],
)
def test_a_huge_or_unauthorised_body_is_refused_before_it_is_read(tiny_model, headers, status, most_read):
    read = 0

    async def chunks():
        nonlocal read
        while read < 10**8:
            read += 10**6
            yield b" " * 10**6

    async def post():
        async with httpx.AsyncClient(transport=httpx.ASGITransport(create_app(tiny_model, TOKEN))) as client:
            return await client.post("http://localhost/predict", content=chunks(), headers=headers)

    assert asyncio.run(post()).status_code == status
    assert read <= most_read


def test_a_token_guards_predictions_but_not_health(tiny_model):
    client = client_of(tiny_model, TOKEN)
    for authorisation in (b"", b"Bearer", b"Bearer wrong", "Bearer é".encode(), f"Basic {TOKEN}".encode()):
        assert client.post("/predict", json={"texts": []}, headers={"Authorization": authorisation}).status_code == 401
    assert client.post("/predict", json={"texts": []}, headers=BEARER).json() == {"predictions": []}
    assert client.get("/health").json() == {"status": "ok"}


def test_a_token_that_no_client_could_send_is_refused(tiny_model):
    with pytest.raises(InputError, match="header cannot carry"):
        create_app(tiny_model, "secret\n")


def test_without_a_token_only_loopback_names_are_answered(client, tiny_model):
    hosts = ["localhost:8000", "127.0.0.1", "[::1]:80", "site.example", "127.0.0.1.site.example:8000"]
    assert [client.get("/health", headers={"Host": host}).status_code for host in hosts] == [200, 200, 200, 403, 403]
    assert client_of(tiny_model, TOKEN).get("/health", headers={"Host": "site.example"}).status_code == 200


@pytest.mark.parametrize("host", ["0.0.0.0", "::", "", "site.example"])
@pytest.mark.parametrize("token", [None, ""])
def test_any_other_address_needs_a_token(monkeypatch, host, token):
    monkeypatch.setattr(predicting, "listen", lambda *_: pytest.fail("went on to listen"))
    assert not is_loopback(host)
    with pytest.raises(InputError, match="SORTAL_TOKEN"):
        predicting.serve("unread.sortal", host, 0, token)


def test_a_busy_port_is_named():
    with listen(LOOPBACK, 0) as first:
        port = first.getsockname()[1]
        with pytest.raises(InputError, match=f"port {port}: .* in use"):
            listen(LOOPBACK, port)


@pytest.mark.parametrize("multi_label", [False, True])
@pytest.mark.parametrize("mode", schemathesis.GenerationMode)
def test_the_server_keeps_to_its_openapi_document(tiny_model, multi_label, mode):
    app = create_app(replace(tiny_model, multi_label=multi_label), TOKEN)
    statuses = set()

    @given(schemathesis.openapi.from_asgi("/openapi.json", app).as_strategy(generation_mode=mode))
    @settings(suppress_health_check=list(HealthCheck))
    def check(case):
        statuses.add(case.call_and_validate(headers=BEARER).status_code)

    check()
    assert (200 if mode.is_positive else 422) in statuses


def test_the_command_serves_many_clients_and_stops_cleanly(tiny_model, tmp_path):
    tiny_model.save(tmp_path / "m.sortal")
    command = [
        sys.executable,
        "-c",
        "from sortal.cli import main; main()",
        "serve",
        tmp_path / "m.sortal",
        "--port",
        "0",
    ]
    with subprocess.Popen(
        command, stderr=subprocess.PIPE, text=True, env={**os.environ, "SORTAL_TOKEN": TOKEN}
    ) as server:
        try:
            address = next(found[0] for line in server.stderr if (found := re.search(r"http://127.0.0.1:\d+", line)))
            with httpx.Client(base_url=address, trust_env=False, timeout=60) as client, ThreadPoolExecutor(8) as pool:
                assert client.post("/predict", json={"texts": []}).status_code == 401
                client.headers.update(BEARER)
                got = pool.map(lambda text: predictions(client, [text])[0]["category"], ["invoice", "courier"] * 40)
                assert list(got) == ["billing", "delivery"] * 40
            server.send_signal(signal.SIGINT)
            assert (server.stderr.read(), server.wait(60)) == ("", 0)
        finally:
            server.kill()


def test_a_flood_of_unknown_keys_is_refused_by_its_first(client):
    body = {"texts": ['say "k": no'], "explain": False, **{f"k{number}": 0 for number in range(5_000)}}
    response = client.post("/predict", json=body)
    assert (response.status_code, response.json()["detail"]) == (422, "k0: Extra inputs are not permitted.")
    with pytest.raises(ValueError, match=r"^1 validation error"):
        predicting._parse(response.request.content)
    assert len(predictions(client, ['"k": 0, \\'] * 5_000)) == 5_000


def test_answers_are_those_of_the_command_line(predicted):
    model, rows = predicted
    got = predictions(client_of(Model.load(model)), [row["text"] for row in rows])
    for answer, row in zip(got, rows, strict=True):
        category = answer.pop("category")
        answer["predicted"] = "|".join(answer.pop("categories")) or None if "categories" in answer else category
        assert {**answer, "text": row["text"]} == pytest.approx(row, abs=6e-4)


def test_evidence_points_into_the_text_as_sent_or_else_into_the_one_given_back(client):
    texts = ["  courier\n> invoice", "<p>the <i>courier</i></p>"]
    first, second = predictions(client, texts, explain=True)
    assert [(item["start"], item["end"]) for item in first["evidence"] + second["evidence"]] == [(2, 9), (4, 11)]
    assert (first.get("text"), second["text"]) == (None, "the courier")


def test_requests_gather_while_the_encoder_is_busy_and_one_may_be_cancelled(monkeypatch):
    monkeypatch.setattr(batching, "thread_count", lambda _: 1)
    calls, busy, free = [], threading.Event(), threading.Event()

    def predict(texts):
        calls.append(texts)
        busy.set()
        assert free.wait(60)  # only the event loop sets it
        return texts

    async def ask():
        batches = batching.ThreadBatches(predict)
        first = asyncio.create_task(batches.answer(["a"]))
        await asyncio.to_thread(busy.wait, 60)
        gone, *rest = (asyncio.create_task(batches.answer(texts)) for texts in (["b"], ["c", "d"], [], ["e"]))
        await asyncio.sleep(0)
        gone.cancel()
        await asyncio.wait([gone])
        free.set()
        return await asyncio.gather(first, *rest)

    assert asyncio.run(ask()) == [["a"], ["c", "d"], [], ["e"]]
    assert calls == [["a"], ["b", "c", "d", "e"]]
