#!/usr/bin/env bash
# Usage: check-kernels.sh BUILD. Has the daemon generate the programs for check-kernels.gpc on three
# kinds of device, and those for check-kernels-lesser.gpc with every feature hidden, and has clang
# check each, with -Wundef. Fails too if some file of kernels/ is in none of them.
# It needs no driver and runs no kernel: see tests/support/null_opencl.c.
set -euo pipefail

build=$(realpath "$1")
cd "$(dirname "${BASH_SOURCE[0]}")/../.."
folder=$(mktemp -d)
daemon=
trap '[[ -z $daemon ]] || kill "$daemon"; rm -rf "$folder"' EXIT

# The three warnings are about conditions that a program's constants decide, and about the
# comparisons that kernels combine with & and | to spare a branch.
clang=(clang -x cl -cl-std=CL1.2 -target nvptx64-nvidia-nvcl -Wundef -Werror -Ikernels
    -Wno-tautological-compare -Wno-constant-logical-operand -Wno-parentheses
    -Xclang "-cl-ext=+cl_khr_fp16,+cl_khr_int64_base_atomics,+cl_khr_int64_extended_atomics")

# generate DEVICE [TUNING [HIDDEN_FEATURES PIPELINES [COMPILE_MODE]]]
generate() {
    local home
    home=$(mktemp -d -p "$folder")
    GPUC_NULL_DEVICE=$1 GPUC_TUNING=${2-} GPUC_DUMP_KERNELS=$folder XDG_CONFIG_HOME=$home \
        LD_PRELOAD="$build/tests/support/null_opencl.so" "$build/daemon/server/gpucd" \
        --socket "$home/socket" --state-dir "$home/state" --cache-dir "$home/cache" \
        --self-test=no --hide-features "${3-none}" --compile "${5-wait}" 2>"$home/log" &
    daemon=$!
    while [[ ! -S $home/socket ]] && kill -0 "$daemon"; do sleep 0.05; done
    while read -r pipeline; do
        "$build/client/cli/gpucli" --socket "$home/socket" eval "$pipeline" >/dev/null ||
            { echo "check-kernels: on $1, this fails: $pipeline" && cat "$home/log" && exit 1; } >&2
    done < <(grep '^[^#]' "tests/scripts/${4-check-kernels.gpc}")
    kill "$daemon"
    wait "$daemon"
    daemon=
}

# A source names each file where it begins. Preprocessing drops those that an #if leaves out.
files_reached() {
    "${clang[@]}" -E -C "$folder"/*.cl | sed -n 's|^// begin ||p' | sort -u
}

ninja --quiet -C "$build" tests/support/null_opencl.so
generate cpu
generate gpu
generate nvidia sort_lookback=1
# Only huge arrays need 64-bit indices, and only a driver that refuses PTX gets the portable wait.
generate nvidia inline_ptx=0,long_indices=1
generate nvidia "" f64,int64-atomics,large-groups check-kernels-lesser.gpc
generate nvidia "" none check-kernels-general.gpc general
generate gpu "" f64,int64-atomics,large-groups check-kernels-general.gpc general
# The null driver cannot pass the self-test, so that program is put together here.
printf '%s\n' '// begin self_test/self_test.cl' '#define GROUP 64' '#define SERIAL 0' \
    '#define LONG_INDICES 0' '#define PTX_CAPABILITY 0' '#include "self_test/self_test.cl"' \
    >"$folder/self_test.cl"
printf '%s\0' "$folder"/*.cl | xargs -0 -n 16 -P "$(nproc)" "${clang[@]}" -fsyntax-only

missed=$(comm -23 <(cd kernels && printf '%s\n' */*.cl | sort) <(files_reached))
if [[ $missed ]]; then
    echo "check-kernels: no pipeline of check-kernels.gpc compiles ${missed//$'\n'/, }" >&2
    exit 1
fi
