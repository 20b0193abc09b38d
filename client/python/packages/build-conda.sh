#!/usr/bin/env bash
# Run by rattler-build, in a copy of the source.
set -euo pipefail

# Three small libraries come from the building machine's packages rather than from conda-forge. They
# need only glibc, and go in a folder of gpuc's own, where they meet no other package's files.
borrowed=$PWD/borrowed
private=$PREFIX/lib/gpuc
mkdir -p "$borrowed" "$private"
cp /usr/include/{ini.h,uthash.h,utlist.h,cjson/cJSON.h} "$borrowed"
for name in inih cjson; do
    library=$(/usr/bin/gcc -print-file-name="lib$name.so")
    soname=$("$READELF" --dynamic "$library" | sed -n 's/.*soname: \[\(.*\)\]/\1/p')
    cp "$library" "$private/$soname"
    ln -s "$private/$soname" "$borrowed/lib$name.so"
    install -D -m 644 "/usr/share/doc/lib$name-dev/copyright" "$PREFIX/share/gpuc/licenses/lib$name"
done
for name in inih libcjson; do
    printf 'Name: %s\nDescription:\nVersion: %s\nLibs: -l%s\n' "$name" \
        "$(env -u PKG_CONFIG_PATH /usr/bin/pkg-config --modversion "$name")" "${name#lib}" \
        >"$borrowed/$name.pc"
done
export CFLAGS="$CFLAGS -isystem $borrowed" LDFLAGS="$LDFLAGS -L$borrowed -Wl,-rpath,$private"
export PKG_CONFIG_PATH=$borrowed:$PREFIX/lib/pkgconfig

printf "[binaries]\npython = '%s'\n" "$PYTHON" >native.ini
meson setup build-conda --native-file native.ini --prefix "$PREFIX" --libdir lib \
    -Dbuildtype=plain -Dpython=enabled -Dtests=disabled
meson compile -C build-conda
meson install -C build-conda --tags runtime,devel,man,python-runtime
cp -r docs/examples "$PREFIX/share/gpuc/"
