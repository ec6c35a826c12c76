#!/usr/bin/env bash
# Install sortal as users do, outside the checkout, and run the main job with no network and an empty home.
# Checks what is committed. Needs Linux, git, uv, and root (for network namespaces, and to become another user).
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
        echo "ok: $environment"
    done
done
