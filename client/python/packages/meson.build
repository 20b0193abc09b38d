# What a wheel holds besides the Python files. A wheel's data goes to the environment's root, so the
# programs land in its bin/, where they start with no interpreter, and the libraries in lib/gpuc/.
patchelf = find_program('patchelf')
data = get_option('datadir')

foreach file : [
  [gpucd, 'gpucd', data / 'bin', '$ORIGIN/../lib/gpuc'],
  [gpucli, 'gpucli', data / 'bin', '$ORIGIN/../lib/gpuc'],
  [gpuc_lib, 'libgpuc.so.0', data / 'lib/gpuc', '$ORIGIN'],
  # From lib/python3.X/site-packages, or from the folder of `pip install --target`.
  [python_extension, '_gpuc.abi3.so', python.get_install_dir(pure: false),
   '$ORIGIN/../../../lib/gpuc:$ORIGIN/lib/gpuc'],
]
  custom_target(file[1] + '-for-wheel', input: file[0], output: file[1],
                command: [patchelf, '--set-rpath', file[3], '--output', '@OUTPUT@', '@INPUT@'],
                install: true, install_dir: file[2], install_tag: 'python-runtime')
endforeach
