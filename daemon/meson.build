daemon_inc = include_directories('.')
daemon_sources = []
daemon_deps = [proto_dep, kernels_dep, m_dep, threads_dep, dependency('libutf8proc'),
               dependency('libpcre2-8'), dependency('libxxhash')]
cc.has_header('uthash.h', required: true)

# Lowest layer first: a folder includes only those before it.
foreach layer : ['base', 'ops', 'device', 'lang', 'store', 'ir', 'planner', 'tensor', 'relational',
                 'interp', 'builtins', 'request']
  subdir(layer)
endforeach

engine_lib = static_library('engine', daemon_sources, include_directories: daemon_inc,
                            dependencies: daemon_deps)
engine_dep = declare_dependency(link_with: engine_lib, include_directories: daemon_inc,
                                dependencies: daemon_deps)

subdir('supervisor')
subdir('server')
