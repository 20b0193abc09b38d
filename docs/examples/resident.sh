#!/usr/bin/env bash
# The main job: upload once, compute from separate processes, and download only the answer.
set -euo pipefail
here=$(dirname "${BASH_SOURCE[0]}")
# shellcheck source=docs/examples/show.bash
source "$here/show.bash"

counter() {
    gpucli stats --json | grep -Eo "\"$1\": *[0-9]+" | grep -Eo '[0-9]+$' | head -n 1
}

# Stand-ins for your own files: four million points in the unit square.
gpucli eval 'rand([4000000], seed=1)' -o x.npy
gpucli eval 'rand([4000000], seed=2)' -o y.npy
downloaded_before=$(counter bytes_downloaded)

heading "The daemon owns the devices. New arrays go to the first."
show gpucli devices

heading "Upload once. Each command below is a process of its own, and the arrays outlive it."
show gpucli put x x.npy
show gpucli put y y.npy

heading "A pipeline runs fused, with no array in between: the mean distance from the corner."
show gpucli eval --explain 'mean(sqrt(x*x + y*y))'
show gpucli eval 'mean(sqrt(x*x + y*y))'

heading "Your own OpenCL kernel is called like any function. Its result stays on the device."
show gpucli kernel "$here/inside.cl"
show gpucli eval 'hits = inside(empty(shape(x), dtype=u8), x, y, 1.0)'
show gpucli ls

heading "Download only the answer: four times the share of points inside the circle is near pi."
show gpucli eval '4 * mean(hits)'

echo
echo "Uploaded $(counter bytes_uploaded) bytes;" \
    "downloaded $(($(counter bytes_downloaded) - downloaded_before))."
