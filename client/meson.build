gpuc_inc = include_directories('include')
version_script = meson.current_source_dir() / 'lib/gpuc.map'

subdir('common')

gpuc_lib = shared_library('gpuc',
  'lib/args.c',
  'lib/arrow/column.c',
  'lib/arrow/decimal.c',
  'lib/arrow/element.c',
  'lib/arrow/export.c',
  'lib/arrow/export_array.c',
  'lib/arrow/export_schema.c',
  'lib/arrow/fields.c',
  'lib/arrow/import.c',
  'lib/arrow/leaves.c',
  'lib/arrow/list.c',
  'lib/arrow/metadata.c',
  'lib/arrow/names.c',
  'lib/arrow/notes.c',
  'lib/arrow/pandas.c',
  'lib/arrow/shared_value.c',
  'lib/arrow/tensor.c',
  'lib/arrow/type.c',
  'lib/connect.c',
  'lib/connection.c',
  'lib/copier.c',
  'lib/download.c',
  'lib/enums.c',
  'lib/error.c',
  'lib/handles.c',
  'lib/inventory.c',
  'lib/job.c',
  'lib/layout.c',
  'lib/listing.c',
  'lib/load/clash.c',
  'lib/load/column.c',
  'lib/load/commit.c',
  'lib/load/load.c',
  'lib/load/script.c',
  'lib/names.c',
  'lib/region.c',
  'lib/request.c',
  'lib/results.c',
  'lib/start.c',
  'lib/transfer.c',
  'lib/tuning.c',
  'lib/unfinished.c',
  'lib/upload.c',
  'lib/value.c',
  'lib/version.c',
  c_args: '-DINSTALLED_BIN_DIR="@0@"'.format(get_option('prefix') / get_option('bindir')),
  include_directories: gpuc_inc,
  dependencies: [common_dep, wire_dep, threads_dep, dependency('libcjson'),
                 dependency('libutf8proc'),
                 cc.find_library('dl', required: false)],
  link_args: '-Wl,--version-script=' + version_script,
  link_depends: version_script,
  version: meson.project_version(),
  soversion: 0,
  install: true,
)
gpuc_dep = declare_dependency(link_with: gpuc_lib, include_directories: gpuc_inc)

# The library looks for gpucd beside itself, so programs start it from the build tree too.
custom_target('gpucd-link', output: 'gpucd', build_by_default: true,
              command: ['ln', '-sf', gpucd.full_path(), '@OUTPUT@'], depends: gpucd)

install_headers('include/gpuc.h', 'include/gpuc_arrow.h')
import('pkgconfig').generate(name: 'gpuc', description: 'The client library of the gpuc daemon',
                             libraries: ['-L${libdir}', '-lgpuc'])

subdir('formats')
subdir('cli')
subdir('python')
