#!/usr/bin/env bash
# Usage: lint.sh BUILD. Runs every linter, even after one has failed, and names those that did.
set -uo pipefail

build=$(realpath "$1")
cd "$(dirname "${BASH_SOURCE[0]}")/../.." || exit
failed=()

files() {
    git ls-files -z --cached --others --exclude-standard -- "$@"
}

check() {
    echo "lint: $1"
    "${@:2}" || failed+=("$1")
}

c_format() {
    files '*.c' '*.h' '*.cl' | xargs -0 clang-format --dry-run --Werror
}

# Headers are checked through the files that include them.
c_analysis() {
    files '*.c' | xargs -0 -n 4 -P "$(nproc)" clang-tidy --quiet -p "$build" 2>&1 |
        sed '/^[0-9]* warnings\? generated\.$/d'
}

shell_scripts() {
    files '*.sh' '*.bash' run .ci/run docs/examples/with-daemon 'systemd/debian/p*' |
        xargs -0 shellcheck --external-sources
}

python_types() {
    files '*.py' ':!*/test_*.py' ':!*/conftest.py' | xargs -0 mypy --cache-dir "$build/mypy-cache"
}

check clang-format c_format
check clang-tidy c_analysis
check kernels tests/scripts/check-kernels.sh "$build"
check shellcheck shell_scripts
check "ruff format" ruff format --no-cache --check --quiet
check "ruff check" ruff check --no-cache --quiet
check mypy python_types
check cycles python3 tests/scripts/check_cycles.py "$build"
check structure python3 tests/scripts/check_structure.py

if ((${#failed[@]})); then
    echo "lint: failed: ${failed[*]}" >&2
    exit 1
fi
echo "lint: clean"
