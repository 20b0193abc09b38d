daemon_sources += files(
  'compact.c',
  'launchers.c',
  'map.c',
  'matmul.c',
  'matmul_plan.c',
  'matmul_source.c',
  'raster.c',
  'reduce.c',
  'rows.c',
  'scan.c',
  'scatter.c',
)
