server_deps = [engine_dep, wire_dep, dependency('libuv')]
server_lib = static_library('server',
  'channel.c',
  'connection.c',
  'describe.c',
  'download.c',
  'greeting.c',
  'handlers.c',
  'inventory.c',
  'jobs.c',
  'loop.c',
  'naming.c',
  'options.c',
  'region.c',
  'rpc.c',
  'run.c',
  'server.c',
  'setting_types.c',
  'supervised.c',
  'transfer.c',
  'tuning.c',
  'upload.c',
  'warm.c',
  dependencies: server_deps,
)
server_dep = declare_dependency(link_with: server_lib, dependencies: server_deps)

# One program is both the supervisor and each of its engines.
gpucd = executable('gpucd', supervisor_sources, dependencies: [server_dep, supervisor_deps],
                   install: true)
