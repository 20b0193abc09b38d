# shellcheck shell=bash disable=SC2034,SC2154
# Installs what is missing and builds. Sourced by ./run and .ci/run, which set $root and $build.

build_packages=(
    gcc libc6-dev meson ninja-build pkg-config check protobuf-c-compiler libprotobuf-c-dev
    libuv1-dev ocl-icd-opencl-dev libpng-dev libjpeg-dev libedit-dev libutf8proc-dev zlib1g-dev
    libxxhash-dev libpcre2-dev libcjson-dev uthash-dev libinih-dev sqlite3 python3-dev tzdata
)
lint_packages=(clang clang-format clang-tidy shellcheck git)
python_linters=(ruff==0.17.8 mypy==2.5.0)
python_testers=(pytest hypothesis numpy pyarrow pandas polars duckdb dask distributed onnx onnxruntime)
python_conformance=(huggingface_hub tokenizers pillow)
venv=$root/.venv

say() {
    echo "run: $*" >&2
}

as_root() {
    if ((EUID == 0)); then
        "$@"
    elif command -v sudo >/dev/null; then
        sudo "$@"
    else
        say "there is no sudo here; as root, run: $*"
        return 1
    fi
}

is_installed() {
    [[ $(dpkg-query --show --showformat='${db:Status-Status}\n' "$1" 2>/dev/null) =~ (^|$'\n')installed ]]
}

need_packages() {
    if ! command -v apt-get >/dev/null; then
        say "this is not Debian or Ubuntu, so assuming that it has the equivalents of: $*"
        return
    fi
    local package missing=()
    for package; do
        is_installed "$package" || missing+=("$package")
    done
    ((${#missing[@]})) || return 0
    say "installing ${missing[*]}"
    as_root apt-get -qq update || say "could not refresh every package list; trying those there are"
    as_root env DEBIAN_FRONTEND=noninteractive \
        apt-get -qq install --no-install-recommends "${missing[@]}" >&2
}

# Takes requirements as pip does.
need_python_packages() {
    if [[ ! -x $venv/bin/pip ]]; then
        python3 -c 'import ensurepip' 2>/dev/null || need_packages python3-venv
        python3 -m venv "$venv"
    fi
    "$venv/bin/pip" install --quiet --no-index "$@" &>/dev/null && return
    say "installing $* in $venv"
    "$venv/bin/pip" install --quiet --disable-pip-version-check "$@"
}

# conda_create PREFIX PACKAGE...
conda_create() {
    local installer
    if ! installer=$(command -v micromamba || command -v mamba || command -v conda); then
        say "install micromamba, to fetch from conda-forge: ${*:2}"
        return 1
    fi
    "$installer" create --quiet --yes --prefix "$1" --channel conda-forge "${@:2}" >&2
}

need_conda_tools() {
    PATH=$PATH:$build/conda/tools/bin
    command -v rattler-build >/dev/null || conda_create "$build/conda/tools" rattler-build pixi
}

# Intel's OpenCL for x86-64 processors, which only OCL_ICD_VENDORS=$intel_vendors makes visible.
need_intel_opencl() {
    local prefix=$build/conda/intel-opencl
    intel_vendors=$prefix/etc/OpenCL/vendors/
    grep -rqsF "$prefix/" "$intel_vendors" && return
    rm -rf "$prefix" # an .icd file names its library by an absolute path, so it cannot be moved
    conda_create "$prefix" intel-opencl-rt
}

# NVIDIA's driver often comes without an .icd file, and the daemon finds it all the same.
has_opencl_driver() {
    compgen -G '/etc/OpenCL/vendors/*.icd' >/dev/null ||
        [[ $(PATH=$PATH:/sbin ldconfig -p) == *libnvidia-opencl* ]]
}

# configure_in FOLDER [MESON OPTION...]: the options apply when the folder is new.
configure_in() {
    local folder=$1
    if [[ ! -f $folder/build.ninja ]]; then
        say "configuring $folder"
        local log
        log=$(meson setup "$folder" "$root" "${@:2}" 2>&1) || {
            echo "$log" >&2
            return 1
        }
    fi
}

# build_in FOLDER [MESON OPTION...]
build_in() {
    configure_in "$@" && ninja -C "$1" >&2
}

need_product() {
    local packages=("${build_packages[@]}")
    has_opencl_driver || packages+=(pocl-opencl-icd)
    need_packages "${packages[@]}"
    build_in "$build"
}

# programs_path BUILD: a PATH on which that build's programs come first.
programs_path() {
    echo "$1/daemon/server:$1/client/cli:$1/docs/examples:$PATH"
}
