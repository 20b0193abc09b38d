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
