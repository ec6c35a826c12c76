"""The server under a bounded load on loopback, and Spark on two local executors."""

import asyncio
import json
import os
import re
import subprocess
import sys
from collections import Counter
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

import sortal
from benchmarks.classifier import split_of
from benchmarks.harness import Ratio, benchmark, seconds

REQUESTS, CONNECTIONS = 100_000, 64
SPARK_ROWS = 10_000_000

SORTAL = "from sortal.cli import main; main()"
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
    """The loopback port of a server that runs for as long as the block."""
    command, environment = [sys.executable, "-c", program, *arguments], os.environ | {"SORTAL_TOKEN": ""}
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True, env=environment) as server:
        try:
            yield next(int(found[1]) for line in server.stderr if (found := re.search(r"127.0.0.1:(\d+)", line)))
        finally:
            server.terminate()


def load(port, texts):
    """Seconds for all the requests, and each distinct (text's place, status, body) with its count."""
    bodies = [json.dumps({"texts": [text]}).encode() for text in texts]
    head = b"POST /predict HTTP/1.1\r\nHost: localhost\r\nContent-Type: application/json\r\nContent-Length: %d\r\n\r\n"
    numbers, replies = iter(range(REQUESTS)), Counter()

    async def client():
        reader, writer = await asyncio.open_connection("127.0.0.1", port)
        for number in numbers:
            place = number % len(bodies)
            writer.write(head % len(bodies[place]) + bodies[place])
            headers = await reader.readuntil(b"\r\n\r\n")
            body = await reader.readexactly(int(re.search(rb"content-length: (\d+)", headers)[1]))
            replies[place, int(headers[9:12]), body] += 1
        writer.close()

    async def clients():
        await asyncio.wait_for(asyncio.gather(*(client() for _ in range(CONNECTIONS))), 600)

    return seconds(lambda: asyncio.run(clients()), 1), replies


@benchmark
def server():
    split = split_of("banking77")
    classifier = sortal.ConceptClassifier().fit(split.texts, split.labels)
    with TemporaryDirectory() as folder:
        classifier.save(path := Path(folder, "model"))
        with started(SORTAL, "serve", path, "--port", "0") as port:
            ours, replies = load(port, split.test_texts)
    with started(EMPTY_SERVER) as port:
        theirs, _ = load(port, split.test_texts)
    expected = classifier.predict(split.test_texts)
    errors = REQUESTS - sum(
        count
        for (place, status, body), count in replies.items()
        if status == 200 and json.loads(body)["predictions"][0]["category"] == expected[place]
    )
    job = f"`sortal serve`, {REQUESTS:,} one-text requests from {CONNECTIONS} connections"
    peer = f"an empty FastAPI endpoint ({REQUESTS / theirs:,.0f} a second)"
    yield Ratio(f"{job} ({REQUESTS / ours:,.0f} a second, {errors:,} errors or wrong answers)", ours, peer, theirs)


@benchmark
def spark():
    from pyspark.sql import SparkSession
    from pyspark.sql.functions import arrow_udf

    split = split_of("banking77")
    classifier = sortal.ConceptClassifier().fit(split.texts, split.labels)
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
        f"Spark, {SPARK_ROWS:,} questions, two executors ({cost})", ours, "an Arrow UDF that does nothing", theirs
    )
