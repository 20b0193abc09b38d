daemon_sources += files(
  'op.c',
  'philox.c',
  'scalar.c',
  'step.c',
)
