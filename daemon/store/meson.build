daemon_sources += files(
  'dictionary.c',
  'handles.c',
  'names.c',
  'shape.c',
  'value.c',
)
