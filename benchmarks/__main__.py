"""Print each speed figure beside its peer's from the same run: `python -m benchmarks [NAME ...]`."""

import argparse
import pkgutil
from importlib import import_module
from pathlib import Path

from benchmarks.harness import BENCHMARKS

for module in pkgutil.iter_modules([Path(__file__).parent]):
    if module.name != "__main__":
        import_module(f"benchmarks.{module.name}")

parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("names", nargs="*", metavar="NAME", help=f"by default all of: {', '.join(BENCHMARKS)}")
names = parser.parse_args().names or list(BENCHMARKS)
if unknown := set(names) - set(BENCHMARKS):
    parser.error(f"no benchmark is called {', '.join(sorted(unknown))}")

print("| Job | sortal | Peer | Peer's time | Times as fast | Target |\n|---|---|---|---|---|---|")
for name in names:
    for result in BENCHMARKS[name]():
        print(result, flush=True)
