"""The server under a bounded load on loopback, and Spark on two local executors."""

import asyncio
import json
import os
import re
import subprocess
import sys
from contextlib import contextmanager
from pathlib import Path

import sortal
from benchmarks.classifier import split_of
from benchmarks.commands import SORTAL, scratch
from benchmarks.harness import Ratio, benchmark, figure, seconds, sized
from sortal.kernels import blocks

REQUESTS, CONNECTIONS = 100_000, 64
SPARK_ROWS = 10_000_000

EMPTY_SERVER = """
import sys, fastapi
from sortal.server.hosting import LOOPBACK, address_of, listen, run
app = fastapi.FastAPI()
@app.post("/predict")
async def empty():
    return fastapi.Response(b"{}", media_type="application/json")
listener = listen(LOOPBACK, 0)
print(address_of(listener), file=sys.stderr, flush=True)
run(app, listener)
"""


@contextmanager
def started(program, *arguments):
    """The process id and loopback port of a server that runs for as long as the block."""
    command, environment = [sys.executable, "-c", program, *arguments], os.environ | {"SORTAL_TOKEN": ""}
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True, env=environment) as server:
        try:
            yield (
                server.pid,
                next(int(found[1]) for line in server.stderr if (found := re.search(r"127.0.0.1:(\d+)", line))),
            )
        finally:
            server.terminate()


def load(port, texts):
    """Seconds for one request per text, and each reply's status and body."""
    bodies = [json.dumps({"texts": [text]}).encode() for text in texts]
    head = b"POST /predict HTTP/1.1\r\nHost: localhost\r\nContent-Type: application/json\r\nContent-Length: %d\r\n\r\n"
    waiting, replies = enumerate(bodies), [None] * len(bodies)

    async def client():
        reader, writer = await asyncio.open_connection("127.0.0.1", port)
        for place, body in waiting:
            writer.write(head % len(body) + body)
            headers = await reader.readuntil(b"\r\n\r\n")
            size = int(re.search(rb"content-length: (\d+)", headers)[1])
            replies[place] = int(headers[9:12]), await reader.readexactly(size)
        writer.close()

    async def clients():
        await asyncio.wait_for(asyncio.gather(*(client() for _ in range(CONNECTIONS))), 600)

    return seconds(lambda: asyncio.run(clients()), 1), replies


def serving(encoder, checked_one_in):
    """Each text ends in its own number, so that the server cannot remember it."""
    split, spent, replies, megabytes = split_of("banking77"), 0, [], []
    texts = [f"{split.test_texts[at % len(split.test_texts)].strip()} #{at}" for at in range(sized(REQUESTS))]
    classifier = sortal.ConceptClassifier(encoder=encoder).fit(
        split.texts[: sized(1_000)], split.labels[: sized(1_000)]
    )
    classifier.save(path := scratch("served.sortal"))
    with started(SORTAL, "serve", path, "--port", "0") as (process, port):
        for part in blocks(len(texts), len(texts) // 10):
            taken, got = load(port, texts[part])
            spent, replies = spent + taken, replies + got
            resident = re.search(r"VmRSS:\s*(\d+)", Path(f"/proc/{process}/status").read_text())[1]
            megabytes.append(f"{int(resident) * 1024 / 1e6:.0f}")
    with started(EMPTY_SERVER) as (_, port):
        load(port, texts[:1])  # its start must not be scaled
        theirs = 5 * load(port, texts[::5])[0]

    errors, expected = sum(status != 200 for status, _ in replies), classifier.model_.answer(texts[::checked_one_in])
    given = [json.loads(body).get("predictions", [{}])[0].get("category") for _, body in replies[::checked_one_in]]
    categories = [*classifier.classes_, None]
    wrong = sum(category != categories[place] for category, place in zip(given, expected.category, strict=True))
    job = f"`sortal serve`, `encoder={encoder!r}`, {len(texts):,} distinct one-text requests, {CONNECTIONS} at once"
    outcome = f"{len(texts) / spent:,.0f} a second, {errors:,} errors, {wrong:,} of {len(given):,} unlike the model's"
    yield Ratio(f"{job} ({outcome})", spent, "an empty FastAPI endpoint (one in 5 timed, and scaled)", theirs)
    yield figure("The same: memory after each tenth", f"{', '.join(megabytes)} MB")


@benchmark
def server():
    yield from serving("auto", 100)


@benchmark
def server_words():
    yield from serving(None, 1)


@benchmark
def spark():
    from pyspark.sql import SparkSession
    from pyspark.sql.functions import arrow_udf

    split = split_of("banking77")
    classifier = sortal.ConceptClassifier(encoder=None).fit(split.texts, split.labels)
    os.environ.update(SPARK_LOCAL_IP="127.0.0.1", SPARK_LOCAL_HOSTNAME="localhost", PYSPARK_PYTHON=sys.executable)
    settings = {"spark.driver.host": "127.0.0.1", "spark.ui.enabled": "false", "spark.ui.showConsoleProgress": "false"}
    with SparkSession.builder.master("local-cluster[2,1,1024]").config(map=settings).getOrCreate() as session:
        texts = session.createDataFrame([(text,) for text in split.test_texts], "text string")
        frame = session.range(SPARK_ROWS // len(split.test_texts), numPartitions=4).crossJoin(texts.hint("broadcast"))
        results = sortal.spark.classify(frame, classifier), frame.select(arrow_udf(lambda text: text, "string")("text"))
        ours, theirs = (seconds(result.write.format("noop").mode("overwrite").save, 2) for result in results)
    rate = SPARK_ROWS / ours / 2
    cost = f"{rate:,.0f} a second per core, so 1e9 / {rate:,.0f} / 3,600 = {1e9 / rate / 3600:.2f} core-hours a billion"
    yield Ratio(
        f"Spark, `encoder=None`, {SPARK_ROWS:,} questions, two executors ({cost})",
        ours,
        "an Arrow UDF that does nothing",
        theirs,
    )
