#!/usr/bin/env bash
# Usage: grayscale.sh [PHOTO]. Turns a PNG or JPEG gray, with the built-in and by hand.
set -euo pipefail
here=$(dirname "${BASH_SOURCE[0]}")
# shellcheck source=docs/examples/show.bash
source "$here/show.bash"

photo=${1:-picture.png}
if (($# == 0)); then
    heading "No photo was given, so draw one."
    show gpucli run "$here/picture.gpc" -o "$photo"
fi

heading "Upload the photo once."
show gpucli put photo "$photo"

heading "The built-in uses the BT.709 weights, and rounds."
show gpucli eval 'grayscale(photo)' -o gray.png

heading "By hand: 0.21 R + 0.71 G + 0.07 B in f32, truncated. It fuses into one kernel."
show gpucli run "$here/grayscale.gpc"
show gpucli eval 'gray_by_hand(photo)' -o gray-by-hand.png

heading "Those weights add up to 0.99, so white comes out darker."
show gpucli eval 'white = full([1, 1, 3], 255, dtype=u8)'
show gpucli eval 'max(grayscale(white))'
show gpucli eval 'max(gray_by_hand(white))'

echo
echo "Wrote gray.png and gray-by-hand.png in $PWD."
