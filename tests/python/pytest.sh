#!/usr/bin/env bash
# Usage: pytest.sh [OPTION...]. Runs the Python tests on the build in $GPUC_BUILD.
set -euo pipefail

root=$(cd "$(dirname "${BASH_SOURCE[0]}")/../.." && pwd)
export GPUC_BUILD=${GPUC_BUILD:-$root/build}
export PYTHONPATH=$root/client/python:$GPUC_BUILD/client/python
export HYPOTHESIS_STORAGE_DIRECTORY=$GPUC_BUILD/hypothesis
export PATH=$root/.venv/bin:$PATH

if ! python3 -c 'import pytest, hypothesis, numpy, pyarrow' 2>/dev/null; then
    echo "SKIP the Python tests need pytest, hypothesis, numpy and pyarrow; ./run test installs them"
    exit 77
fi
cd "$root"
exec python3 -m pytest --quiet --tb=short -p no:cacheprovider "$@"
