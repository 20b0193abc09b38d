#!/usr/bin/env bash
# Usage: fuzz.sh replay BUILD COUNT [TARGET...], or fuzz.sh search BUILD SECONDS [TARGET...]
# `replay` gives each target that many changed seeds, in any build. `search` runs libFuzzer on each
# for that long, in a build with -Dfuzz=true. The corpus and the findings stay in BUILD/tests/fuzz.
set -euo pipefail

mode=$1 build=$2 amount=$3
shift 3
corpus=$build/tests/fuzz/corpus
export ASAN_OPTIONS=${ASAN_OPTIONS:-}:allocator_may_return_null=1:max_allocation_size_mb=512
export UBSAN_OPTIONS=halt_on_error=1:print_stacktrace=1

replay() {
    "$1" "$corpus/$2" "$amount"
}

# A file may ask for any amount of memory, and a refusal is the right answer. Leaks are looked
# for at the end.
search() {
    "$1" "$corpus/$2" -max_total_time="$amount" -timeout=20 -detect_leaks=0 -malloc_limit_mb=1000000000 \
        -print_final_stats=1 -artifact_prefix="$corpus/../$2-"
}

python3 "$(dirname "${BASH_SOURCE[0]}")/seeds.py" "$build/daemon/server/gpucd" \
    "$build/client/cli/gpucli" "$corpus"
(($#)) || mapfile -t all < <(basename -a "$corpus"/*/)

failed=()
for target in "$@" "${all[@]}"; do
    program=$build/tests/fuzz/fuzz_$target
    [[ -x $program ]] || program=$build/tests/fuzz/fuzz_files
    log=$corpus/../$target.log started=$SECONDS
    if ! GPUC_FUZZ_FORMAT=$target "$mode" "$program" "$target" &>"$log"; then
        tail -n 60 "$log"
        failed+=("$target")
    fi
    inputs=$(sed -n 's/^stat::number_of_executed_units: *//p' "$log")
    echo "fuzz: $target: ${inputs:+$inputs inputs in }$((SECONDS - started)) s"
done
((${#failed[@]} == 0)) || echo "fuzz: findings in ${failed[*]}" >&2
((${#failed[@]} == 0))
