# The conda package, for rattler-build: `./run package conda`. There is one for every Python and
# device. It uses the GPU's own OpenCL driver where there is one, and brings PoCL for the CPU.
package:
  name: gpuc
  version: ${{ env.get("GPUC_VERSION") }}

source:
  path: ../../..

build:
  script:
    file: build-conda.sh
  python:
    version_independent: true
  dynamic_linking:
    rpaths: [lib/, lib/gpuc/]

requirements:
  build:
    - ${{ compiler("c") }}
    - ${{ stdlib("c") }}
    - meson
    - ninja
    - pkg-config
    - protobuf-c
  host:
    - libedit
    - libjpeg-turbo
    - libpng
    - libutf8proc
    - pcre2
    - libuv
    - ocl-icd
    - opencl-headers
    - protobuf-c
    - python 3.11.*
    - python-abi3
    - xxhash
    - zlib
  run:
    - numpy >=2
    - ocl-icd-system
    - pocl-cpu
    - protobuf-c
    - python >=3.11

about:
  summary: Arrays and tables that stay on the GPU, for the shell, C and Python
