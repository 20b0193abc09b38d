daemon_sources += files(
  'dictionary.c',
  'handles.c',
  'ledger.c',
  'names.c',
  'shape.c',
  'value.c',
)
