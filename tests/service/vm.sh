#!/usr/bin/env bash
# Usage: vm.sh PACKAGE.deb [mock]. Boots Debian in qemu, where inside.sh installs the package, uses
# the units under a real systemd and removes it again. It takes minutes, so CI leaves it out. With
# "mock" it skips the main job on the CPU device, which is half of that time.
#
# Needs root, qemu-system-x86, mmdebstrap and e2fsprogs. It always emulates, since a nested KVM may
# open and then never boot the guest. The machine has no network, and its disk, which is kept in
# $GPUC_VM (build-vm/), is the same after each run.
set -euo pipefail

here=$(cd "$(dirname "${BASH_SOURCE[0]}")" && pwd)
package=$(realpath -e "$1")
vm=${GPUC_VM:-$here/../../build-vm}
mkdir -p "$vm"
cd "$vm"

# The cloud kernel has NVMe and ext4 built in, so it needs no initramfs.
fetch_kernel() {
    local name
    name=$(apt-cache depends linux-image-cloud-amd64 | awk '/Depends:/ { print $2; exit }')
    apt-get -qq download "$name"
    dpkg-deb --fsys-tarfile "$name"_*.deb | tar -xO --wildcards './boot/vmlinuz-*' >kernel.new
    rm "$name"_*.deb
    mv kernel.new kernel
}

dependencies() {
    dpkg-deb --field "$package" Depends | sed -E 's/ *[(|][^,]*//g; s/, */\n/g'
}

# The same release as this machine's, which the package was built for.
make_disk() {
    local release
    release=$(sed -n 's/^VERSION_CODENAME=//p' /etc/os-release)
    rm -rf root
    mmdebstrap --quiet --variant=essential --skip=chroot/mount \
        --include="systemd,systemd-sysv,libpam-systemd,dbus,pocl-opencl-icd" \
        --include="$(dependencies | tee included | paste -s -d ,)" "$release" root
    cp "$here/inside.service" root/etc/systemd/system/
    mke2fs -q -F -t ext4 -d root disk.new 2G
    rm -rf root
    mv disk.new disk
}

[[ -f kernel ]] || fetch_kernel
[[ -f disk ]] || make_disk
# What the package has come to need since the disk was made.
dependencies | { grep -vxFf included || true; } | xargs -r apt-get -qq download
cp "$package" gpuc.deb
tar -cf files.tar ./*.deb -C "$here" inside.sh -C "$here/../../docs" examples
truncate -s %1M files.tar

timeout 1800 qemu-system-x86_64 -accel tcg -cpu Nehalem -m 1536 -no-reboot -nic none \
    -display none -serial stdio -snapshot -kernel kernel \
    -append "root=/dev/nvme0n1 rw console=ttyS0 quiet panic=-1 systemd.unit=inside.service
             systemd.setenv=DEVICE=${2:-cpu}" \
    -drive file=disk,format=raw,if=none,id=disk -drive file=files.tar,format=raw,if=none,id=files \
    -device nvme,serial=gpuc -device nvme-ns,drive=disk -device nvme-ns,drive=files \
    </dev/null | tee log
grep -q '^All checks passed' log
