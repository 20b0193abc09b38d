server_deps = [engine_dep, wire_dep, dependency('libuv')]
server_lib = static_library('server',
  'call.c',
  'connection.c',
  'describe.c',
  'download.c',
  'handlers.c',
  'inventory.c',
  'naming.c',
  'region.c',
  'run.c',
  'server.c',
  'transfer.c',
  'upload.c',
  dependencies: server_deps,
)
server_dep = declare_dependency(link_with: server_lib, dependencies: server_deps)

gpucd = executable('gpucd', 'listener.c', 'main.c', 'options.c', 'process.c',
                   dependencies: server_dep, install: true)
