#!/usr/bin/env bash
# The programs on PATH, built with -Dopencl=disabled: the daemon links no OpenCL, computes on the
# mock, and says why it has no GPU.
set -euo pipefail

root=$(dirname "${BASH_SOURCE[0]}")/../..
folder=$(mktemp -d)
trap 'rm -rf "$folder"' EXIT

fail() {
    echo "check-mock-only: $*" >&2
    exit 1
}

[[ $(ldd "$(command -v gpucd)") != *OpenCL* ]] || fail "gpucd links OpenCL"

answer=$(GPUC_DEMO_DEVICE=mock "$root/docs/examples/with-daemon" gpucli eval 'sum(arange(5))')
[[ $answer == 10 ]] || fail "the mock answered '$answer', not 10"

status=0
message=$(timeout 10 gpucd --socket "$folder/socket" --device gpu 2>&1) || status=$?
[[ $status == 1 && $message == *OpenCL* ]] || fail "--device gpu gave status $status and '$message'"
echo "A build without OpenCL serves the mock and refuses a GPU."
