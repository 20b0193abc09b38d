daemon_sources += files(
  'compact.c',
  'launchers.c',
  'map.c',
  'reduce.c',
  'rows.c',
  'scan.c',
  'scatter.c',
)
