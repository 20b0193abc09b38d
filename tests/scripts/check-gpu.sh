#!/usr/bin/env bash
# Usage: check-gpu.sh TEST_PARITY. Runs the parity suite on every GPU, within $GPU_BUDGET seconds.
# A machine with no GPU is a skip; a GPU that the daemon cannot use, or a hang, is a failure.
set -uo pipefail

budget_s=${GPU_BUDGET:-300}
if [[ ! $budget_s =~ ^[1-9][0-9]*$ ]]; then
    echo "check-gpu: GPU_BUDGET is a number of seconds, not '$budget_s'" >&2
    exit 2
fi

GPUC_PARITY_DEVICE=gpu GPUC_PARITY_LEVEL=${GPUC_PARITY_LEVEL:-full} \
    timeout --kill-after=10 "$budget_s" "$1"
case $? in
0) echo "check-gpu: passed in $SECONDS s" ;;
77) echo "check-gpu: SKIPPED, since this machine has no GPU" ;;
124 | 137)
    echo "check-gpu: FAILED: not done in $budget_s s. If nothing hung, raise GPU_BUDGET," \
        "or set GPUC_PARITY_LEVEL=quick." >&2
    exit 1
    ;;
*)
    echo "check-gpu: FAILED" >&2
    exit 1
    ;;
esac
