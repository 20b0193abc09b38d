#!/usr/bin/env bash
# Runs as root inside the virtual machine of vm.sh, and nowhere else: it adds users and packages.
set -Eeuo pipefail
[[ $(systemctl show --value --property MainPID inside.service) == "$$" ]] || exit 2
trap 'echo "FAILED at line $LINENO: $BASH_COMMAND"; journalctl --no-pager --lines 40' ERR

step() {
    echo "[$SECONDS s] $*"
}

as() {
    setpriv --reuid "$1" --regid "$1" --init-groups \
        env --chdir "/home/$1" HOME="/home/$1" XDG_RUNTIME_DIR="/run/user/$(id -u "$1")" "${@:2}"
}

# fails_with TEXT COMMAND...
fails_with() {
    local output
    ! output=$("${@:2}" 2>&1) && [[ $output == *"$1"* ]] && return
    echo "expected a failure with '$1', and got: $output"
    return 1
}

property() {
    systemctl show --value --property "$1" gpucd.service
}

files() {
    find /etc /usr /var /run -name '*gpuc*' -not -path '/run/user/*' -not -path '/run/systemd/*'
}

step "install"
dpkg --install ./*.deb
useradd --create-home --groups gpuc-kernels alice
useradd --create-home bob
systemctl is-enabled --quiet gpucd.socket
[[ $(property ActiveState) == inactive ]]
# Under emulation, PoCL can take minutes over a kernel's first launch.
printf '[daemon]\ndevice = %s\ncompile = wait\nrequest-timeout = 0\n' "$DEVICE" >>/etc/gpuc/gpucd.conf
systemd-analyze security --threshold 25 gpucd.service | tail -n 1

step "the first client starts the service, with one engine"
as alice gpucli devices
[[ $(property ActiveState) == active ]]
[[ $(wc -l </sys/fs/cgroup/system.slice/gpucd.service/cgroup.procs) == 2 ]]
supervisor=$(property MainPID)

if [[ $DEVICE == cpu ]]; then
    step "the main job, with kernels compiled inside the sandbox"
    as alice /opt/examples/resident.sh 2>&1 | tail -n 4
fi
as alice gpucli eval 'hits = 1; kept = 2'
as alice gpucli save kept

step "another user"
as bob gpucli eval 'mine = 7'
fails_with "nothing is named 'hits'" as bob gpucli get hits
fails_with kernel-group as bob gpucli kernel /opt/examples/inside.cl
fails_with 'may stop it' as bob gpucli stop
fails_with 'Permission denied' as bob ls /var/cache/gpuc

step "the loss of an engine"
kill -KILL "$(as alice gpucli stats | sed -n 's/^engine_pid,//p')"
fails_with "'hits' was lost" as alice gpucli get hits
[[ $(as bob gpucli get mine) == 7 && $(property MainPID) == "$supervisor" ]]
journalctl --sync
[[ $(journalctl --unit gpucd --priority err --output cat) == 'space users/'*'lost its engine'* ]]

step "a stop, and a mistake in the configuration"
systemctl stop gpucd.service
[[ $(property Result) == success ]]
[[ $(as alice gpucli get kept) == 2 ]]
systemctl stop gpucd.service
printf '[daemon]\ncolour = red\n' >/etc/gpuc/gpucd.conf
fails_with failed systemctl start gpucd.service
systemctl stop gpucd.service
journalctl --sync
[[ $(journalctl --unit gpucd --output cat) == *"gpucd.conf:2: there is no setting 'colour'"* ]]

step "the watchdog"
printf 'multi-user = yes\ndevice = mock\n' >/etc/gpuc/gpucd.conf
mkdir /run/systemd/system/gpucd.service.d
printf '[Service]\nWatchdogSec=4\nTimeoutAbortSec=1\n' >/run/systemd/system/gpucd.service.d/quick.conf
systemctl daemon-reload
systemctl reset-failed
systemctl start gpucd.socket gpucd.service
supervisor=$(property MainPID)
sleep 10
[[ $(property MainPID) == "$supervisor" ]]
kill -STOP "$supervisor"
until [[ $(property MainPID) != "$supervisor" && $(property ActiveState) == active ]]; do sleep 1; done
[[ $(as bob gpucli eval '6 * 7') == 42 ]]

step "the user units"
as bob mkdir -p .config/gpuc
echo 'device = mock:2' >/home/bob/.config/gpuc/gpucd.conf
systemctl start "user@$(id -u bob).service"
as bob systemctl --user start gpucd.socket
[[ $(as bob gpucli devices) == *mock1* ]]
as bob systemctl --user is-active --quiet gpucd.service
as bob gpucli stop
systemctl stop "user@$(id -u bob).service"

step "removal"
dpkg --purge gpuc
[[ $(property ActiveState) == inactive ]]
files
[[ -z $(files) ]]

echo "All checks passed"
