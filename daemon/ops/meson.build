daemon_sources += files(
  'op.c',
  'philox.c',
  'scalar.c',
  'shape.c',
  'step.c',
  'step_traits.c',
  'text_op.c',
)
