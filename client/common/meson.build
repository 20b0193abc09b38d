# What the library and gpucli's formats both use.
common_inc = include_directories('..')
common_lib = static_library('common', 'buffer.c', 'dictionary.c',
  include_directories: [common_inc, gpuc_inc],
  dependencies: dependency('libxxhash').partial_dependency(compile_args: true),
  gnu_symbol_visibility: 'hidden',
  pic: true,
)
common_dep = declare_dependency(link_with: common_lib, include_directories: common_inc)
