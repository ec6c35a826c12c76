#!/usr/bin/env bash
# Run the tests with each of sortal's own dependencies at the lowest version that pyproject.toml allows.
# Arguments go to pytest: scripts/check_lowest_versions.sh tests/tables -x
# Needs uv, and the data that a build leaves in src/sortal/_data (./run sortal --version makes it).
# Set ENVIRONMENT to a folder to keep the environment and its compiled kernels for the next run.
set -euo pipefail

cd "$(dirname "$0")/.."
uv=$(command -v uv || echo .uv/bin/uv)
work=${ENVIRONMENT:-$(mktemp -d)}
[ -n "${ENVIRONMENT:-}" ] || trap 'rm -rf "$work"' EXIT

"$uv" venv --quiet --allow-existing --python 3.11 "$work/venv"
export VIRTUAL_ENV=$work/venv PATH=$work/venv/bin:$PATH PYTHONPATH=$PWD/src
export NUMBA_CACHE_DIR=$work/kernels SORTAL_CACHE=$work/cache

"$uv" pip compile --quiet --resolution lowest-direct --no-deps --no-annotate pyproject.toml >"$work/requirements.txt"
# The tools for testing have no bounds, so they get the newest versions that fit.
python - >>"$work/requirements.txt" <<'PYTHON'
import tomllib

with open("pyproject.toml", "rb") as file:
    print(*(tool for tool in tomllib.load(file)["dependency-groups"]["dev"] if not tool.startswith("sortal")), sep="\n")
PYTHON
"$uv" pip install --quiet --only-binary :all: --requirements "$work/requirements.txt"

# sortal itself runs from the checkout. A real install would build all its data again.
metadata=$(python -c 'import site; print(site.getsitepackages()[0])')/sortal-0.dist-info
mkdir -p "$metadata"
printf 'Metadata-Version: 2.1\nName: sortal\nVersion: %s\n' "$("$uv" version --short --frozen)" >"$metadata/METADATA"
printf '#!%s\nfrom sortal.cli import main\nmain()\n' "$VIRTUAL_ENV/bin/python" >"$VIRTUAL_ENV/bin/sortal"
chmod +x "$VIRTUAL_ENV/bin/sortal"

python -m pytest "$@"
