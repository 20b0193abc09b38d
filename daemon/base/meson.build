daemon_sources += files(
  'arena.c',
  'error.c',
  'folder.c',
  'log.c',
  'task.c',
  'text.c',
)
