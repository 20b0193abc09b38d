daemon_sources += files(
  'aggregate.c',
  'assemble.c',
  'compact.c',
  'hash.c',
  'interpreter.c',
  'launchers.c',
  'routines.c',
  'scatter.c',
  'synthetic.c',
  'tiers.c',
)
