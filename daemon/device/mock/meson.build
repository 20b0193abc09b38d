daemon_sources += files(
  'fault.c',
  'fold.c',
  'interpreter.c',
  'mock.c',
  'order.c',
  'raster.c',
  'relational.c',
  'steps.c',
)
