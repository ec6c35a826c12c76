"""Print each speed figure beside its peer's from the same run: `python -m benchmarks [NAME ...]`."""

import argparse
import pkgutil
import sys
import time
from importlib import import_module
from pathlib import Path

from benchmarks import harness
from benchmarks.harness import BENCHMARKS

for module in pkgutil.iter_modules([Path(__file__).parent]):
    if module.name != "__main__":
        import_module(f"benchmarks.{module.name}")

parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("names", nargs="*", metavar="NAME", help=f"by default all of: {', '.join(BENCHMARKS)}")
parser.add_argument("--scale", type=float, default=1, help="below 1, a trial run of the long ones on less data")
given = parser.parse_args()
harness.scale = given.scale
names = given.names or list(BENCHMARKS)
if unknown := set(names) - set(BENCHMARKS):
    parser.error(f"no benchmark is called {', '.join(sorted(unknown))}")

print("| Job | sortal | Peer | Peer's time | Times as fast |\n|---|---|---|---|---|")
for name in names:
    start = time.perf_counter()
    for result in BENCHMARKS[name]():
        print(result, flush=True)
    print(f"{name} took {time.perf_counter() - start:.0f} s.", file=sys.stderr)
