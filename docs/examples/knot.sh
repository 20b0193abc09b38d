#!/usr/bin/env bash
# Makes a mesh on the device and draws it, textured and lit, with no display or graphics driver.
set -euo pipefail
here=$(dirname "${BASH_SOURCE[0]}")
# shellcheck source=docs/examples/show.bash
source "$here/show.bash"

heading "Make the mesh, its mipmaps, materials and lights. They stay on the device."
show gpucli run "$here/knot.gpc"
show gpucli eval 'len(triangles.indices)'

heading "A frame sends one number."
show gpucli eval -a angle=25 'frame(angle)' -o knot.png

heading "It is an ordinary array, so it can feed the next step without leaving the device."
show gpucli eval 'resize(grayscale(frame(60)), 90, 160)' -o thumbnail.png

echo
echo "Wrote knot.png and thumbnail.png in $PWD."
