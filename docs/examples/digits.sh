#!/usr/bin/env bash
# Usage: digits.sh DIGITS.csv
# Trains a network on one device, and then on two if there is a second. The file has no header, and
# each row is 64 pixels and a label, as scikit-learn's datasets/data/digits.csv.gz is.
set -euo pipefail
here=$(dirname "${BASH_SOURCE[0]}")
# shellcheck source=docs/examples/show.bash
source "$here/show.bash"

if [[ $# -ne 1 ]]; then
    echo "digits: name a CSV file whose rows are 64 pixels and a label" >&2
    exit 2
fi

downloaded() {
    gpucli stats --json | grep -Eo '"bytes_downloaded": *[0-9]+' | grep -Eo '[0-9]+'
}

train() {
    local before
    before=$(downloaded)
    show gpucli run "$here/digits.gpc" -s "first=$1" -s "second=$2"
    echo "Downloaded $(($(downloaded) - before)) bytes."
    show gpucli eval accuracy
}

show gpucli put digits "$1" --no-header
mapfile -t devices < <(gpucli devices --json | grep -Eo '"name": *"[^"]*"' | cut -d '"' -f 4)

heading "On one device. Each line is an epoch's loss; the last quarter of the rows tests."
train "${devices[0]}" "${devices[0]}"
if [[ ${#devices[@]} -gt 1 ]]; then
    heading "On two devices."
    train "${devices[0]}" "${devices[1]}"
fi

heading "Save the weights."
show gpucli get w1 b1 w2 b2 -o digits.safetensors
