daemon_sources += files(
  'attention.c',
  'fault.c',
  'interpreter.c',
  'mock.c',
  'order.c',
  'raster.c',
  'reducer.c',
  'relational.c',
  'steps.c',
  'text.c',
)
