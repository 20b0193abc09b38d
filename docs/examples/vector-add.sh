#!/usr/bin/env bash
# Adds two vectors, from the shell and then from C.
set -euo pipefail
here=$(dirname "${BASH_SOURCE[0]}")
# shellcheck source=docs/examples/show.bash
source "$here/show.bash"

heading "From the shell."
show gpucli eval 'a = array([1, 2, 3, 4], dtype=i32); b = array([10, 20, 30, 40], dtype=i32)'
show gpucli eval 'a + b'

heading "From C: see $here/vector-add.c."
show vector-add
