daemon_sources += files(
  'arena.c',
  'error.c',
  'log.c',
  'task.c',
  'text.c',
)
