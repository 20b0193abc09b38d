#!/usr/bin/env bash
# Multiplies two matrices whose product is known, and checks every cell on the device.
set -euo pipefail
here=$(dirname "${BASH_SOURCE[0]}")
# shellcheck source=docs/examples/show.bash
source "$here/show.bash"

side=1024

heading "(1 + I) @ (2 + I) is 2 * side + 3, and one more on the diagonal."
show gpucli eval -a side=$side 'product = (1 + eye(side)) @ (2 + eye(side))'
show gpucli eval 'product[:3, :3]'

device=$(gpucli info product --json | grep -Eo '"device": *"[^"]*"' | cut -d '"' -f 4)
matched=$(gpucli eval -a side=$side 'all(product == 2 * side + 3 + eye(side))')
echo
echo "device: $device"
echo "side: $side"
echo "every cell matched: $matched"
[[ $matched == true ]]
