# The library and the server, against a daemon on the mock.
foreach name : ['plans', 'statements', 'daemon', 'library', 'protocol', 'published', 'transfers']
  test(name, executable('test_' + name, 'test_@0@.c'.format(name),
                        dependencies: [support_dep, wire_dep]),
       env: test_env, suite: 'integration', timeout: 300)
endforeach

# Literals and the element-wise functions, as tables of pipelines and their answers.
foreach name : ['create', 'elementwise', 'text_time']
  test(name, executable('test_' + name, 'test_@0@.c'.format(name), dependencies: support_dep),
       env: test_env, suite: 'integration', timeout: 300)
endforeach
