daemon_sources += files(
  'arguments.c',
  'body.c',
  'generator.c',
  'operation.c',
  'passes.c',
  'source.c',
  'state.c',
  'tuning.c',
  'value.c',
  'vectors.c',
)
