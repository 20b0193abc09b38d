#!/usr/bin/env bash
# Multiplies two random matrices that never exist outside the device.
set -euo pipefail
here=$(dirname "${BASH_SOURCE[0]}")
# shellcheck source=docs/examples/show.bash
source "$here/show.bash"

heading "Make and multiply them on the device."
show gpucli eval 'product = randn([2048, 2048], seed=1) @ randn([2048, 2048], seed=2)'
show gpucli info product

heading "Each cell is a sum of 2048 products of variance 1."
show gpucli eval 'var(product)'
