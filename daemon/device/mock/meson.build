daemon_sources += files(
  'fault.c',
  'fold.c',
  'interpreter.c',
  'mock.c',
  'steps.c',
)
