supervisor_sources = files(
  'access.c',
  'client.c',
  'config.c',
  'config_file.c',
  'listener.c',
  'main.c',
  'process.c',
  'recovery.c',
  'space.c',
  'spaces.c',
  'spawn.c',
  'supervisor.c',
  'systemd.c',
)
supervisor_deps = [dependency('inih')]
