#!/usr/bin/env bash
# Installs a package outside the checkout, and has it do the main job.
#   check-package.sh pip WHEEL|URL [PIP OPTION...]
#   check-package.sh pixi FOLDER          that holds pixi.toml and the channel
#   check-package.sh pkg-config BUILD     a C program, against what `meson install` gives
set -euo pipefail

root=$(cd "$(dirname "${BASH_SOURCE[0]}")/../.." && pwd)
work=$(mktemp -d /tmp/gpuc-package-XXXXXX)
trap 'cd / && rm -rf "$work"' EXIT
unset GPUC_SOCKET GPUC_DAEMON GPUC_PYTHON PYTHONPATH LD_LIBRARY_PATH
export XDG_RUNTIME_DIR=$work XDG_STATE_HOME=$work GPUC_SYSTEM_SOCKET=$work/none

# With no daemon running, so that the package has to find and start its own.
main_job() {
    trap 'gpucli stop' EXIT
    python3 -c '
import gpuc, numpy
conn = gpuc.connect()
x = conn.put("x", numpy.arange(1000))
assert (x * x).sum().get() == 332_833_500
print("Python computed on", x.device)'
    [[ $(gpucli eval 'sum(x)') == 499500 ]]
    if python3 -c 'import pyarrow' 2>/dev/null; then
        gpucli eval 'table(n=x)' -o t.parquet
        [[ $(gpucli eval -a t=t.parquet 'max(t.n)') == 999 ]]
    fi
}

check_pip() {
    local package=$1
    [[ ! -f $package ]] || package=$(realpath "$package")
    cd "$work"
    python3 -m venv venv
    venv/bin/pip install --quiet --disable-pip-version-check --no-compile "${@:2}" "$package" pyarrow
    PATH=$work/venv/bin:$PATH bash -euc "$(declare -f main_job); main_job"
}

check_pixi() {
    PATH=$PATH:$(realpath "$1")/tools/bin # where ./run puts Pixi if the machine has none
    cp -r "$1/pixi.toml" "$1/channel" "$work"
    cd "$work"
    pixi run matmul
    pixi run matmul cpu | grep 'device: cpu0'
    pixi run bash -euc "$(declare -f main_job); main_job"
}

# The files are moved from the prefix that they were built for, which pkg-config allows for.
check_pkg_config() {
    meson install -C "$1" --quiet --no-rebuild --destdir "$work/root"
    cp "$root/docs/examples/vector-add.c" "$work"
    cd "$work"
    local flags daemon
    PKG_CONFIG_PATH=$(dirname "$(find "$work/root" -name gpuc.pc)")
    export PKG_CONFIG_PATH PKG_CONFIG_SYSROOT_DIR=$work/root
    read -ra flags < <(pkg-config --cflags --libs gpuc)
    cc -Wall -Werror -include gpuc_arrow.h vector-add.c "${flags[@]}" -o vector-add
    daemon=$(find "$work/root" -name gpucd -type f)
    LD_LIBRARY_PATH=$(dirname "$PKG_CONFIG_PATH") PATH=$(dirname "$daemon"):$PATH \
        "$root/docs/examples/with-daemon" ./vector-add
}

"check_${1//-/_}" "${@:2}"
echo "check-package: $1 works"
