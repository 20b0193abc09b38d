# The gpuc package. From a build tree, put this folder and its twin there on PYTHONPATH.
python = import('python').find_installation('python3', required: get_option('python'))
python_dep = python.found() ? python.dependency(required: get_option('python')) : python
has_python = (get_option('python')
  .require(python_dep.found() and python.language_version().version_compare('>=3.11'),
           error_message: 'the Python package needs Python 3.11 or later')
  .allowed())
if not has_python
  subdir_done()
endif

# A build that merely found Python does not install into it.
installs_python = get_option('python').enabled()

python_extension = shared_module('_gpuc',
  'native/arrow.c', 'native/inventory.c', 'native/link.c', 'native/load.c', 'native/memory.c',
  'native/module.c', 'native/request.c', 'native/values.c',
  c_args: '-DPy_LIMITED_API=0x030b0000',
  dependencies: [gpuc_dep, python_dep.partial_dependency(compile_args: true, includes: true)],
  gnu_symbol_visibility: 'hidden',
  name_prefix: '',
  name_suffix: 'abi3.so',
  install: installs_python and not get_option('wheel'),
  install_dir: python.get_install_dir(pure: false),
  install_rpath: get_option('prefix') / get_option('libdir'),
  install_tag: 'python-runtime',
)
if installs_python
  install_subdir('gpuc', install_dir: python.get_install_dir(pure: false),
                 exclude_directories: '__pycache__', install_tag: 'python-runtime')
endif
if get_option('wheel')
  subdir('packages')
endif
