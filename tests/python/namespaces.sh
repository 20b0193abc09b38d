#!/usr/bin/env bash
# Runs a Dask cluster whose two machines are network namespaces, each with a daemon and a worker, and
# checks its answers with namespaces.py. Needs `ip` and user namespaces, and what ./run test installs.
set -euo pipefail

# In namespaces of its own, the script cannot reach the real network or leave a process behind.
if (($$ != 1)); then
    exec unshare --map-root-user --net --mount-proc --pid --fork --kill-child "$BASH" "$0"
fi

root=$(cd "$(dirname "${BASH_SOURCE[0]}")/../.." && pwd)
build=${GPUC_BUILD:-$root/build}
export PYTHONPATH=$root/client/python:$build/client/python
export PATH=$root/.venv/bin:$PATH:/usr/sbin
export XDG_STATE_HOME=/run/state XDG_CONFIG_HOME=/run/config DASK_TEMPORARY_DIRECTORY=/run/dask
export DASK_LOGGING__DISTRIBUTED=warning
subnet=10.77.0
scheduler=tcp://$subnet.254:8786

start_machine() {
    local name=machine$1 address=$subnet.$1
    ip netns add "$name"
    ip link add "$name" master switch up type veth peer name eth0 netns "$name"
    ip -n "$name" address add "$address/24" dev eth0
    ip -n "$name" link set eth0 up
    ip -n "$name" link set lo up
    local on_it=(nsenter "--net=/run/netns/$name" env "GPUC_SOCKET=/run/$name.socket")
    "${on_it[@]}" "$build/daemon/server/gpucd" --socket "/run/$name.socket" --device mock &
    "${on_it[@]}" dask worker "$scheduler" --host "$address" --nthreads 1 --no-dashboard &
}

mount -t tmpfs tmpfs /run
ip link set lo up
ip link add switch up type bridge
ip address add "$subnet.254/24" dev switch
dask scheduler --host "$scheduler" --no-dashboard --dashboard-address 127.0.0.1:0 &
start_machine 1
start_machine 2
python3 "$root/tests/python/namespaces.py" "$scheduler"
