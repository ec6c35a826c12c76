"""The benchmarks' peers that need torch. It runs in an environment of its own, and imports nothing of sortal's.

Each line of the input is JSON: a function's name, a number of threads, and the function's arguments.
Each line of the output is that job's seconds.
"""

import json
import math
import sys
import time
from contextlib import redirect_stdout

import numpy as np
import torch
from measure_setfit import MINILM, PAIR_ITERATIONS, fitted
from sentence_transformers import SentenceTransformer
from setfit import SetFitModel, TrainingArguments
from transformers import TrainerCallback


def encode(texts):
    minilm = SentenceTransformer(MINILM, device="cpu")
    minilm.encode(texts[:8])
    start = time.perf_counter()
    minilm.encode(texts)
    return time.perf_counter() - start


def setfit(texts, labels, timed_steps):
    """The mean of some training steps after the first two, times the steps that a whole fit has. The head is free."""
    ends = []

    class Stopwatch(TrainerCallback):
        def on_step_end(self, _, __, control, **___):
            ends.append(time.perf_counter())
            control.should_training_stop = len(ends) >= timed_steps + 2

    fitted(SetFitModel.from_pretrained(MINILM), texts, labels, [Stopwatch()])
    steps = math.ceil(2 * PAIR_ITERATIONS * len(texts) / TrainingArguments().embedding_batch_size)
    return np.diff(ends[1:]).mean() * steps


for line in sys.stdin:
    job, threads, *arguments = json.loads(line)
    torch.set_num_threads(threads)
    with redirect_stdout(sys.stderr):
        taken = {"encode": encode, "setfit": setfit}[job](*arguments)
    print(taken, flush=True)
