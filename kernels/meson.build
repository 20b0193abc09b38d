kernel_files = files(
  'prelude.gpc',
  'types.cl',
)

embedded_source = custom_target('embedded.c', input: kernel_files, output: 'embedded.c',
  command: [find_program('embed.sh'), meson.current_source_dir(), '@INPUT@'], capture: true)

kernels_dep = declare_dependency(include_directories: root_inc,
  link_with: static_library('kernels', embedded_source, include_directories: root_inc))
