"""Feed damaged copies of sample files to a reader, and keep those that crash or stall it.

    python scripts/fuzz.py table examples/tickets.csv --seconds 120

The reader is `table`, `thesaurus` or `model`. It may accept a file or raise one of sortal's own errors; anything else
is a finding. In a workbook or a gzip file, it is usually the content that is damaged rather than the archive.
"""

import argparse
import faulthandler
import gzip
import io
import logging
import os
import random
import re
import sys
import tempfile
import time
import traceback
from pathlib import Path
from zipfile import ZipFile

SLOW_SECONDS = 5
PIECES = [
    *(bytes([byte]) for byte in b"\"',;\t\r\n <>&/\\{}[]:!#@=\0\xff\xc3"),
    *(b"\xef\xbb\xbf", b"\xff\xfe", b"\xf0\x9f\x91\x8d", b"\\ud83d", b"null", b"NaN", b"true", b"[]", b"{}", b"1e999"),
]


def try_table(path):
    import polars as pl

    from sortal.tables.examples import read_examples
    from sortal.tables.table import Addition
    from sortal.tables.writing import write_table

    table = read_examples(path).table
    added = pl.repeat("x", len(table.frame), dtype=pl.String, eager=True).to_frame("predicted")
    for suffix in {path.suffix, ".csv"} - {".txt", ".gz"}:
        write_table([Addition(table, added)], path.with_name(f"output{suffix}"))


def try_thesaurus(path):
    import sortal

    sortal.Thesaurus.open(path).lookup("example")


def try_model(path):
    from sortal.model import Model

    Model.load(path).explain(["The parcel never came", ""])


READERS = {"table": try_table, "thesaurus": try_thesaurus, "model": try_model}


def damaged(data, rng):
    if data.startswith(b"\x1f\x8b") and rng.random() < 0.9:
        return gzip.compress(damaged(gzip.decompress(data), rng), 1)
    if data.startswith(b"PK\x03\x04") and rng.random() < 0.9:
        with ZipFile(io.BytesIO(data)) as source, ZipFile(packed := io.BytesIO(), "w") as copy:
            (victim,) = rng.choices(source.namelist(), [1 + 9 * ("sheet" in name) for name in source.namelist()])
            for name in source.namelist():
                copy.writestr(name, damaged(source.read(name), rng) if name == victim else source.read(name))
        return packed.getvalue()
    for _ in range(rng.choice([1, 1, 2, 5])):
        start = rng.randint(0, min(len(data), rng.choice([60, len(data), len(data)])))
        end, elsewhere = start + rng.choice([0, 0, 1, 3, 40]), rng.randint(0, len(data))
        if rng.random() < 0.3 and (number := re.compile(rb"\d+").search(data, start)):
            (start, end), piece = number.span(), rng.choice([b"0", b"-1", b"7", b"99999", b"9" * 30])
        else:
            piece = rng.choice([b"", rng.randbytes(1), data[elsewhere : elsewhere + 40], *rng.sample(PIECES, 3)])
            piece *= rng.choice([1] * 30 + [5_000])
        data = data[:start] + piece + (data[end:] if rng.random() < 0.95 else b"")
    return data


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("reader", choices=READERS)
    parser.add_argument("samples", nargs="+", type=Path, help="small files that the reader accepts")
    parser.add_argument("--seconds", type=float, default=120)
    parser.add_argument("--seed", type=int, default=0)
    options = parser.parse_args()

    folder = Path(tempfile.mkdtemp(prefix="sortal-fuzz-"))
    os.environ.update(NUMBA_BOUNDSCHECK="1", NUMBA_CACHE_DIR=str(folder / "numba"), SORTAL_CACHE=str(folder / "cache"))
    logging.disable()
    from sortal.errors import SortalError

    def attempt(data, name):
        """How reading `data` ended. The file stays behind if the process dies."""
        path, start = folder / f"current-{name}", time.process_time()
        path.write_bytes(data)
        try:
            READERS[options.reader](path)
            outcome = "read"
        except SortalError:
            outcome = "refused"
        except KeyboardInterrupt:
            raise
        except BaseException as error:  # a panic in Rust is no Exception
            ours = [
                frame for frame in traceback.extract_tb(error.__traceback__) if "sortal" in Path(frame.filename).parts
            ]
            return f"{type(error).__name__} at {ours[-1].filename}:{ours[-1].lineno}" if ours else repr(error)
        return outcome if time.process_time() - start < SLOW_SECONDS else "slow"

    print(f"Files are kept in {folder}", flush=True)
    samples = [(sample.read_bytes(), sample.name) for sample in options.samples]
    for sample in samples:  # compiles the kernels
        attempt(*sample)
    rng, counts, deadline = random.Random(options.seed), {"read": 0, "refused": 0}, time.time() + options.seconds
    while time.time() < deadline:
        data, name = rng.choice(samples)
        faulthandler.dump_traceback_later(4 * SLOW_SECONDS, exit=True)
        outcome = attempt(data := damaged(data, rng), name)
        if outcome not in counts:
            (kept := folder / f"{len(counts)}-{name}").write_bytes(data)
            print(f"{kept}: {outcome}", flush=True)
        counts[outcome] = counts.get(outcome, 0) + 1
    print(counts)
    sys.exit(len(counts) > 2)


if __name__ == "__main__":
    main()
