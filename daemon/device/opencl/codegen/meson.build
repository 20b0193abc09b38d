daemon_sources += files(
  'arguments.c',
  'body.c',
  'generator.c',
  'includes.c',
  'operation.c',
  'passes.c',
  'softfloat.c',
  'source.c',
  'accumulators.c',
  'tuning.c',
  'variable.c',
  'vectors.c',
)
