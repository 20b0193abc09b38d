#!/usr/bin/env bash
# Usage: build.sh BUILD OUT. Packs a build whose prefix is /usr as a .deb in the folder OUT, and
# prints the package's path. DEBFULLNAME and DEBEMAIL name its maintainer.
set -euo pipefail
umask 022

here=$(cd "$(dirname "${BASH_SOURCE[0]}")" && pwd)
build=$(realpath "$1")
out=$(realpath "$2")
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
tree=$work/debian/gpuc

install_files() {
    meson install -C "$build" --no-rebuild --quiet --strip --destdir "$tree" >&2
    install -D -m 644 "$here/../gpucd.conf" "$tree/etc/gpuc/gpucd.conf"
    install -D -m 644 -t "$tree/usr/share/doc/gpuc" "$here"/../../docs/*.md
    find "$tree/usr/share/man" -type f -exec gzip -9n {} +
    find "$tree" -type f -name 'libgpuc.so.*' -exec chmod 644 {} +
}

install_scripts() {
    install -D -m 755 -t "$tree/DEBIAN" "$here"/{postinst,prerm,postrm}
    echo /etc/gpuc/gpucd.conf >"$tree/DEBIAN/conffiles"
    echo 'activate-noawait ldconfig' >"$tree/DEBIAN/triggers"
    echo "libgpuc 0 gpuc (>= $version)" >"$tree/DEBIAN/shlibs"
    (cd "$tree" && find usr -type f -exec md5sum {} +) >"$tree/DEBIAN/md5sums"
}

# dpkg-shlibdeps expects to run in a source package.
needed_libraries() (
    cd "$work"
    printf 'Source: gpuc\n\nPackage: gpuc\nArchitecture: any\n' >debian/control
    find debian/gpuc/usr -type f \( -path '*/bin/*' -o -name '*.so.*' \) \
        -exec dpkg-shlibdeps -O -xgpuc {} + | sed 's/^shlibs:Depends=//'
)

write_control() {
    local control libraries
    control=$(<"$here/control.in")
    libraries=$(needed_libraries)
    control=${control/@version@/$version}
    control=${control/@architecture@/$architecture}
    control=${control/@maintainer@/"${DEBFULLNAME:-gpuc} <${DEBEMAIL:-root@localhost}>"}
    control=${control/@size@/$(du -sk "$tree" | cut -f 1)}
    echo "${control/@libraries@/"$libraries"}" >"$tree/DEBIAN/control"
}

install_files
version=$("$tree/usr/bin/gpucd" --version | cut -d ' ' -f 2)
architecture=$(dpkg --print-architecture)
install_scripts
write_control
package=$out/gpuc_${version}_$architecture.deb
dpkg-deb --root-owner-group --build "$tree" "$package" >/dev/null
echo "$package"
