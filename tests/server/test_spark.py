import os
import shutil
import sys
from dataclasses import replace

import pytest
from pyspark.sql import SparkSession
from pyspark.sql import functions as sql

import sortal.spark
from sortal.errors import InputError
from sortal.estimator.base import FoldedClassifier

TEXTS = ["The courier!", "invoice", "CAFÉ 👍", "", None, "n/a", "zxqv", "invoice courier " * 500]


@pytest.fixture(scope="module")
def spark(tmp_path_factory):
    """A driver and two executor processes, all on loopback."""
    if not shutil.which("java") and "JAVA_HOME" not in os.environ:
        pytest.skip("Spark needs Java 17 or later")
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("SPARK_LOCAL_IP", "127.0.0.1")
        patch.setenv("SPARK_LOCAL_HOSTNAME", "localhost")
        patch.setenv("PYSPARK_PYTHON", sys.executable)
        patch.setenv("JAVA_TOOL_OPTIONS", "-XX:TieredStopAtLevel=1 -XX:+UseSerialGC")  # starts in half the time
        settings = {
            "spark.driver.host": "127.0.0.1",
            "spark.ui.enabled": "false",
            "spark.scheduler.minRegisteredResourcesRatio": "1",
            "spark.scheduler.maxRegisteredResourcesWaitingTime": "300s",
            "spark.sql.execution.arrow.maxRecordsPerBatch": "100",
            "spark.sql.warehouse.dir": str(tmp_path_factory.mktemp("warehouse")),
        }
        with SparkSession.builder.master("local-cluster[2,1,1024]").config(map=settings).getOrCreate() as session:
            yield session


def frame_of(spark, copies=1, name="text"):
    text = sql.array(*map(sql.lit, TEXTS))[(sql.col("id") % len(TEXTS)).cast("int")]
    return spark.range(len(TEXTS) * copies, numPartitions=4).select("id", text.alias(name))


def test_two_executors_give_the_answers_of_one_machine(spark, tiny_model, tmp_path):
    tiny_model.save(tmp_path / "m.sortal")
    result = sortal.spark.classify(frame_of(spark, 100), tmp_path / "m.sortal")
    rows = result.withColumn("process", sql.expr("reflect('java.lang.ProcessHandle', 'current')")).collect()
    answers = tiny_model.answer(TEXTS * 100)
    assert len({row.process for row in rows}) == 2
    assert [row.text for row in rows] == TEXTS * 100
    assert [row.predicted for row in rows] == [[*tiny_model.categories, None][place] for place in answers.category]
    assert [row.confidence for row in rows] == pytest.approx(answers.confidence, abs=5e-4)
    assert [(row.because, row.review) for row in rows] == list(zip(answers.because, answers.review, strict=True))


def test_the_four_columns_come_from_one_pass(spark, tiny_model, capsys):
    sortal.spark.classify(frame_of(spark), tiny_model).explain()
    assert capsys.readouterr().out.count("answer(") == 1


def test_an_estimator_with_many_labels_gives_lists_of_their_type(spark, tiny_model):
    estimator = FoldedClassifier()
    estimator.model_ = replace(tiny_model, categories=[7, 9], multi_label=True)
    rows = sortal.spark.classify(frame_of(spark, name="Ticket.Body"), estimator, text="ticket.body").collect()
    assert [row.predicted for row in rows[:7]] == [[9], [7], [7, 9], None, None, None, []]


def test_a_users_column_is_kept_and_an_earlier_runs_are_replaced(spark, tiny_model):
    once = sortal.spark.classify(frame_of(spark, name="review"), tiny_model, text="review")
    assert once.columns == ["id", "review", "predicted", "confidence", "because", "sortal_review"]
    assert sortal.spark.classify(once, tiny_model, text="review").columns == once.columns


def test_mistakes_are_named_before_any_work_starts(spark, tiny_model):
    with pytest.raises(InputError, match=r"no column 'body'.*'id', 'text'"):
        sortal.spark.classify(frame_of(spark), tiny_model, text="body")
    with pytest.raises(InputError, match="but got dict"):
        sortal.spark.classify(frame_of(spark), {})


def test_answers_are_those_of_the_command_line(spark, predicted):
    model, rows = predicted
    frame = spark.range(1, numPartitions=1).select(sql.explode(sql.lit([row["text"] for row in rows])).alias("text"))
    for answer, row in zip(sortal.spark.classify(frame, model).toArrow().to_pylist(), rows, strict=True):
        if isinstance(answer["predicted"], list):
            answer["predicted"] = "|".join(answer["predicted"]) or None
        assert list(answer.items()) == list(row.items())
