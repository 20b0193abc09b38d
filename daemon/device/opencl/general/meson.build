daemon_sources += files(
  'assemble.c',
  'interpreter.c',
  'launchers.c',
  'routines.c',
  'synthetic.c',
)
