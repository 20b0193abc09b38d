# What a release promised: see README.md. The C programs see the released headers, not today's.
compat_inc = include_directories('c/include')
compat_deps = [check_dep, m_dep, cc.find_library('dl', required: false)]
compat_harness = static_library('compat_harness', 'c/harness.c', 'c/transcript.c',
  c_args: ['-DGPUCD="@0@"'.format(gpucd.full_path()),
           '-DCOMPAT_FOLDER="@0@"'.format(meson.current_source_dir())],
  include_directories: compat_inc, dependencies: compat_deps)

compat_layouts = [
  static_library('released_layout', 'c/layout.c', c_args: '-DLAYOUT=released_layout',
                 include_directories: compat_inc),
  static_library('current_layout', 'c/layout.c', c_args: '-DLAYOUT=current_layout',
                 include_directories: gpuc_inc),
]

foreach name : ['abi', 'api', 'arrow', 'language', 'saved'] + (opencl_dep.found() ? ['opencl'] : [])
  test('compat_' + name,
       executable('test_' + name, 'c/test_@0@.c'.format(name), include_directories: compat_inc,
                  link_with: [compat_harness, gpuc_lib] + compat_layouts, dependencies: compat_deps),
       env: test_env, suite: 'compat', timeout: 300, depends: gpucd)
endforeach

foreach device : ['mock'] + (opencl_dep.found() ? ['cpu'] : [])
  test('compat_protocol_' + device, find_program('protocol/replay.py'),
       args: [gpucd, files('protocol/@0@.jsonl'.format(device))],
       env: test_env, suite: 'compat', timeout: 300)
endforeach

compat_env = test_env
compat_env.set('GPUC_BUILD', meson.project_build_root())
compat_env.set('GPUCD', gpucd.full_path())
compat_env.set('GPUCLI', gpucli.full_path())
compat_env.set('GPUC_HAS_OPENCL', opencl_dep.found() ? 'yes' : 'no')
compat_pytest = find_program('../python/pytest.sh')
test('compat_cli', compat_pytest, args: 'tests/compat/cli', env: compat_env, suite: 'compat',
     timeout: 300, depends: [gpucd, gpucli])
# An interpreter that was built without the sanitizers cannot load an extension built with them.
if has_python and get_option('b_sanitize') == 'none'
  test('compat_python', compat_pytest, args: 'tests/compat/python', env: compat_env,
       suite: 'compat', timeout: 300, depends: [python_extension, gpucd, gpucli])
endif
