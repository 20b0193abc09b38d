daemon_sources += files(
  'arena.c',
  'error.c',
  'log.c',
  'text.c',
)
