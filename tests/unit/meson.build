# Tests that link the daemon's code and start no daemon.
foreach name : [
  'lang',
  'mock',
  'ops',
]
  test(name, executable('test_' + name, 'test_@0@.c'.format(name),
                        dependencies: [engine_dep, support_dep]),
       env: test_env, suite: 'unit')
endforeach
