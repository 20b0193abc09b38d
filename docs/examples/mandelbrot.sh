#!/usr/bin/env bash
# The Mandelbrot set from a user's kernel, as text and as a PNG.
set -euo pipefail
here=$(dirname "${BASH_SOURCE[0]}")
# shellcheck source=docs/examples/show.bash
source "$here/show.bash"

heading "Register the kernel, and call it on 25 rows of 60 cells."
show gpucli kernel "$here/mandelbrot.cl"
show gpucli eval 'counts = mandelbrot(zeros([25, 60], dtype=i32), 100)'
show gpucli eval 'sum(counts)'

heading "A pipe gets CSV, here drawn by awk."
gpucli get counts | awk -F, '{
    for (i = 1; i <= NF; i++)
        printf "%s", substr(" .:-=+*#%@", 1 + int(9 * log($i) / log(100) + 1e-9), 1)
    print ""
}'

heading "The same kernel, larger."
show gpucli eval 'counts = mandelbrot(zeros([1000, 1200], dtype=i32), 100)'
show gpucli eval 'cast(255 * sqrt(counts % 100 / 100), u8, safe=false)' -o mandelbrot.png

echo
echo "Wrote mandelbrot.png in $PWD."
