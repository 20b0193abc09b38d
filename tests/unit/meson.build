# Tests that link the daemon's code and start no daemon.
foreach name : [
  'calendar',
  'lang',
  'mock',
  'ops',
]
  test(name, executable('test_' + name, 'test_@0@.c'.format(name),
                        dependencies: [engine_dep, support_dep]),
       env: test_env, suite: 'unit')
endforeach

foreach name : ['planes', 'relational']
  test(name, executable('test_' + name, 'test_@0@.c'.format(name), 'traced.c',
                        dependencies: [engine_dep, support_dep]),
       env: test_env, suite: 'unit')
endforeach

test('device', executable('test_device', 'test_device.c', 'device_rig.c', 'gated_backend.c',
                          dependencies: [engine_dep, support_dep]),
     env: test_env, suite: 'unit', timeout: 120)
test('plan_binding', executable('test_plan_binding', 'test_plan_binding.c', 'device_rig.c',
                                dependencies: [engine_dep, support_dep]),
     env: test_env, suite: 'unit')
if opencl_dep.found()
  test('opencl', executable('test_opencl', 'test_opencl.c', 'device_rig.c',
                            dependencies: [engine_dep, support_dep]),
       env: test_env, suite: 'unit', timeout: 300)
  test('tuning_lookup', executable('test_tuning_lookup', 'test_tuning_lookup.c',
                                   dependencies: [engine_dep, support_dep]),
       env: test_env, suite: 'unit')
endif

test('tune_search', executable('test_tune_search', 'test_tune_search.c', tune_sources,
                               dependencies: [formats_dep, m_dep, proto_dep, support_dep]),
     env: test_env, suite: 'unit')

# The client's file formats.
foreach name : ['csv', 'csv_guesses', 'elements', 'foreign', 'images', 'npy']
  test(name, executable('test_' + name, 'test_@0@.c'.format(name), 'format_rig.c',
                        dependencies: [formats_dep, support_dep]),
       env: test_env, suite: 'unit', timeout: 120)
endforeach
