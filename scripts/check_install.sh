#!/usr/bin/env bash
# Install sortal as users do, outside the checkout, and run the main job with no network and an empty home.
# Checks what is committed. Needs Linux, git, uv, and root (for network namespaces, and to become another user).
# Set TORCH to a requirement, such as torch==2.13.0, that gets a CPU build; the default one is several gigabytes.
set -euo pipefail

checkout=$(cd "$(dirname "$0")/.." && pwd)
python=${PYTHON:-python3} # must be one that any user can run
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
chmod 755 "$work"
cd "$work"

fail() {
    cat "$work/messages" >&2
    echo "FAILED: $1" >&2
    exit 1
}

# main_job ENVIRONMENT HOME [COMMAND ...]: run the main job offline, under COMMAND if there is one.
main_job() {
    local environment=$1 home=$2 folder
    shift 2
    folder=$(mktemp -d -p "$work")
    cp -r source/examples "$folder"
    chmod 777 "$folder"
    unshare -n "$@" env -i -C "$folder" HOME="$home" "$work/$environment/bin/sortal" \
        classify examples/tickets.csv --categories "billing, delivery, returns" -o sorted.csv 2>messages ||
        fail "$environment: the main job"
    [ "$(wc -l <"$folder/sorted.csv")" = "$(wc -l <source/examples/tickets.csv)" ] || fail "$environment: rows are missing"
    for category in billing delivery returns; do
        grep -q ",$category," "$folder/sorted.csv" || fail "$environment: no row went to $category"
    done
    cp "$folder/sorted.csv" last.csv
}

# uses_encoder ENVIRONMENT HOME: offline and from an empty hub cache, the default must differ from words alone.
uses_encoder() {
    for encoder in auto none; do
        unshare -n env -i HOME="$2" "$work/$1/bin/sortal" classify source/examples/tickets.csv \
            --categories "billing, delivery, returns" --encoder $encoder -o "$1-$encoder.csv" 2>messages ||
            fail "$1: --encoder $encoder"
    done
    cmp -s "$1-auto.csv" last.csv || fail "$1: the default is not the encoder"
    ! cmp -s "$1-auto.csv" "$1-none.csv" || fail "$1: the encoder makes no difference"
}

# install_with TOOL ENVIRONMENT REQUIREMENT
install_with() {
    if [ "$1" = pip ]; then
        "$python" -m venv "$2"
        "$2/bin/pip" install --quiet --quiet --disable-pip-version-check "$3"
    else
        uv venv --quiet --python "$python" "$2"
        uv pip install --quiet --python "$2" "$3"
    fi
}

git clone --quiet "$checkout" source
uv build --quiet --python "$python" --out-dir dist source # the wheel is built from the source archive
declare -A requirements=([wheel]=$(echo "$work"/dist/*.whl) [git]="git+file://$work/source")

for tool in pip uv; do
    for origin in wheel git; do
        environment=$tool-$origin
        install_with "$tool" "$environment" "${requirements[$origin]}"
        if [ "$environment" = pip-wheel ]; then # before anything is cached; root could write in spite of any mode
            main_job "$environment" "$(mktemp -d -p "$work")" setpriv --reuid=65534 --regid=65534 --clear-groups
            [ -z "$(find "$environment" -name '*.nbi')" ] || fail "$environment: another user could write to it"
            echo "ok: $environment, as a user who can write to neither the install nor a home"
        fi
        home=$(mktemp -d -p "$work")
        main_job "$environment" "$home"
        grep -q Compiling messages || fail "$environment: the first run does not say that it is compiling"
        main_job "$environment" "$home"
        ! grep -q Compiling messages || fail "$environment: the second run compiles again"
        uses_encoder "$environment" "$home"
        echo "ok: $environment"
    done
done

# The build's own requirements are in uv's cache by now, so only the hub is missing.
HF_HUB_CACHE=$work/no-hub unshare -n timeout 180 uv build --offline --wheel --python "$python" --out-dir bare source \
    2>messages || fail "a build that cannot reach the hub"
install_with uv no-encoder bare/*.whl
main_job no-encoder "$(mktemp -d -p "$work")"
grep -q "built without" messages || fail "no-encoder: the run does not say that it has no encoder"
echo "ok: built without the hub"

install_with pip beside "${TORCH:-torch}"
beside/bin/pip install --quiet --quiet --disable-pip-version-check transformers sentence-transformers
beside/bin/pip freeze >theirs.txt
beside/bin/pip install --quiet --quiet --disable-pip-version-check \
    --constraint <(grep -E '^(sentence.)?transformers==' theirs.txt) "${requirements[wheel]}[encoder]"
beside/bin/pip check >messages || fail "beside: the requirements conflict"
home=$(mktemp -d -p "$work")
main_job beside "$home"
uses_encoder beside "$home"
beside/bin/python - 2>messages <<'PYTHON' || fail "beside: sentence-transformers and sortal disagree"
import numpy as np
from sentence_transformers import SentenceTransformer
from sortal.vectors.encoder import open_encoder

name, texts = "sentence-transformers/all-MiniLM-L6-v2", ["My parcel never came", "You charged my card twice"]
theirs = open_encoder(SentenceTransformer(name, device="cpu"))
np.testing.assert_allclose(open_encoder(name).encode(texts), theirs.encode(texts), atol=1e-5)
PYTHON
echo "ok: beside $(grep -E '^(sentence.)?transformers==' theirs.txt | xargs)"
