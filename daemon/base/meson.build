daemon_sources += files(
  'arena.c',
  'directory.c',
  'error.c',
  'log.c',
  'task.c',
  'text.c',
)
