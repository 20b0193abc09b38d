# The library and the server, against a daemon on the mock.
foreach name : ['arrow', 'decimals', 'durations', 'plans', 'dry_runs', 'statements', 'control', 'daemon', 'library', 'protocol', 'published', 'transfers']
  test(name, executable('test_' + name, 'test_@0@.c'.format(name),
                        dependencies: [support_dep, wire_dep]),
       env: test_env, suite: 'integration', timeout: 300)
endforeach

# The supervisor.
foreach name : ['recovery', 'spaces', 'systemd', 'users']
  test(name, executable('test_' + name, 'test_@0@.c'.format(name),
                        c_args: opencl_dep.found() ? ['-DWITH_OPENCL'] : [],
                        dependencies: [support_dep, wire_dep]),
       env: test_env, suite: 'integration', timeout: 300, depends: [gpucd, gpucli])
endforeach

# An engine that is left running.
foreach name : ['limits', 'requests', 'saving', 'soak', 'soak_serial', 'spilling']
  test(name, executable('test_' + name, 'test_@0@.c'.format(name),
                        dependencies: [support_dep, threads_dep],
                        c_args: opencl_dep.found() ? ['-DWITH_OPENCL'] : []),
       env: test_env, suite: 'integration', timeout: 300, depends: [gpucd, gpucli])
endforeach

wrapped = ['malloc', 'calloc', 'realloc', 'strdup', 'fault_on_allocate', 'fault_on_step',
           'fault_on_transfer']
test('sweep', executable('test_sweep', 'test_sweep.c', dependencies: [support_dep, embedded_dep],
                         link_args: '-Wl,--wrap=' + ',--wrap='.join(wrapped)),
     env: test_env, suite: 'integration', timeout: 300)

wrapped = ['malloc', 'calloc', 'arena_alloc', 'arena_array', 'strcmp', 'task_run_ready']
test('turns', executable('test_turns', 'test_turns.c', dependencies: [support_dep, embedded_dep],
                         link_args: '-Wl,--wrap=' + ',--wrap='.join(wrapped)),
     env: test_env, suite: 'integration', timeout: 300)

wrapped = ['malloc', 'calloc', 'strcmp']
test('wide_tables',
     executable('test_wide_tables', 'test_wide_tables.c', dependencies: [support_dep, embedded_dep],
                link_args: '-Wl,--wrap=' + ',--wrap='.join(wrapped)),
     env: test_env, suite: 'integration', timeout: 300, depends: [gpucd, gpucli])

# Built-in functions and indexing, as tables of pipelines and their answers.
families = ['create', 'elementwise', 'image', 'indexing', 'reduce', 'rows', 'shape', 'text_time']
families += ['attention', 'gradients', 'layers', 'models', 'search', 'tensors', 'training']
families += ['dictionaries', 'messages', 'recordings']
families += ['group_by', 'join', 'queries']
families += ['text_functions']
foreach name : families + (opencl_dep.found() ? ['kernel_cache', 'user_kernels'] : [])
  test(name, executable('test_' + name, 'test_@0@.c'.format(name), dependencies: support_dep),
       env: test_env, suite: 'integration', timeout: 300)
endforeach

if opencl_dep.found()
  test('builds', executable('test_builds', 'test_builds.c', dependencies: support_dep,
                            c_args: '-DNULL_OPENCL="@0@"'.format(null_opencl.full_path())),
       env: test_env, suite: 'integration', timeout: 300, depends: [gpucd, gpucli, null_opencl])
endif

test('features', executable('test_features', 'test_features.c', dependencies: [support_dep, m_dep],
                            c_args: opencl_dep.found() ? ['-DWITH_OPENCL'] : []),
     env: test_env, suite: opencl_dep.found() ? 'parity' : 'integration', timeout: 600)

# The examples use a real device, so they go with the other tests that compile kernels.
if opencl_dep.found()
  test('examples',
       executable('test_examples', 'test_examples.c', dependencies: support_dep,
                  c_args: '-DEXAMPLES_BUILD="@0@"'.format(meson.project_build_root() / 'docs/examples')),
       depends: [vector_add, search_client], env: test_env, suite: 'parity', timeout: 600)
  altered_opencl = shared_module('altered_opencl', '../support/altered_opencl.c', name_prefix: '',
    c_args: '-DCL_TARGET_OPENCL_VERSION=120', override_options: 'b_sanitize=none',
    dependencies: [opencl_dep, cc.find_library('dl', required: false)])
  test('device_choice',
       executable('test_device_choice', 'test_device_choice.c', dependencies: support_dep,
                  c_args: '-DALTERED_OPENCL="@0@"'.format(altered_opencl.full_path())),
       env: test_env, suite: 'parity', timeout: 300, depends: [gpucd, gpucli, altered_opencl])
  test('tuning', executable('test_tuning', 'test_tuning.c', tune_sources,
                            dependencies: [formats_dep, m_dep, proto_dep, support_dep]),
       env: test_env, suite: 'parity', timeout: 600, depends: [gpucd, gpucli])
endif

foreach name : ['gpucli', 'gpucli_doctor', 'gpucli_terminal', 'safetensors']
  test(name, executable('test_' + name, 'test_@0@.c'.format(name), dependencies: support_dep),
       env: test_env, suite: 'integration', timeout: 300, depends: [gpucd, gpucli])
endforeach

test('loading', executable('test_loading', 'test_loading.c', 'odd_csv.c',
                           dependencies: [formats_dep, support_dep]),
     env: test_env, suite: 'integration', timeout: 300, depends: [gpucd, gpucli])

# Rendering. Mesa's OpenGL is the outside reference.
foreach name : ['rasterize', 'render', 'gpucli_render']
  test(name, executable('test_' + name, 'test_@0@.c'.format(name), dependencies: support_dep),
       env: test_env, suite: 'integration', timeout: 300, depends: [gpucd, gpucli])
endforeach
if opencl_dep.found()
  osmesa_dep = dependency('osmesa', required: false)
  test('render_device',
       executable('test_render_device', 'test_render_device.c',
                  dependencies: [support_dep, osmesa_dep],
                  c_args: osmesa_dep.found() ? '-DHAVE_OSMESA' : []),
       env: test_env, suite: 'parity', timeout: 600, depends: [gpucd, gpucli])
endif
