"""Average several tunings of one base, at the rank of the first. That evens out the luck of each run."""

import argparse
from pathlib import Path

import numpy as np
from safetensors import safe_open
from safetensors.numpy import load_file, save_file


def averaged(runs: list[dict[str, np.ndarray]]) -> dict[str, np.ndarray]:
    mean = {}
    for name in runs[0]:
        own = [run[name].astype(np.float32) for run in runs]
        if name.endswith(".change"):
            mean[name] = np.mean(own, 0)
        elif name.endswith(".up"):
            down, rank = name.removesuffix("up") + "down", own[0].shape[1]
            basis, mix = np.linalg.qr(np.hstack(own) / len(runs))
            left, sizes, right = np.linalg.svd(mix @ np.vstack([run[down] for run in runs]), full_matrices=False)
            roots = np.sqrt(sizes[:rank])
            mean[name], mean[down] = basis @ left[:, :rank] * roots, roots[:, None] * right[:rank]
    return {name: np.ascontiguousarray(array, np.float16) for name, array in mean.items()}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("output", type=Path)
    parser.add_argument("runs", nargs="+", type=Path)
    options = parser.parse_args()
    save_file(averaged(list(map(load_file, options.runs))), options.output, safe_open(options.runs[0], "np").metadata())


if __name__ == "__main__":
    main()
