formats_deps = [
  common_dep,
  gpuc_dep,
  m_dep,
  cc.find_library('csv', has_headers: 'csv.h'),
  dependency('libcjson'),
  dependency('libjpeg'),
  dependency('libpng'),
  dependency('zlib'),
]
formats_inc = include_directories('..')
formats_lib = static_library('formats',
  'arrow.c', 'flat.c', 'helper.c',
  'calendar.c', 'csv_cell.c', 'csv_column.c', 'csv_layout.c', 'csv_number.c',
  'csv_read.c', 'csv_rows.c', 'csv_schema.c', 'csv_time.c', 'csv_write.c', 'dataset.c', 'decimal.c',
  'dictionary.c', 'element.c', 'failure.c', 'format.c', 'image.c', 'input.c', 'jpeg.c', 'npy.c',
  'npy_header.c', 'output.c', 'png.c', 'safetensors.c', 'text_stream.c', 'utf8.c',
  'mtl.c', 'obj.c', 'obj_polygon.c', 'table.c', 'wavefront.c',
  include_directories: formats_inc,
  implicit_include_directories: false,
  dependencies: formats_deps,
)
formats_dep = declare_dependency(link_with: formats_lib, include_directories: formats_inc,
                                 dependencies: formats_deps)
