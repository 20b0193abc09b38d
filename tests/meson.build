check_dep = dependency('check', required: get_option('tests'))
if not check_dep.found()
  subdir_done()
endif

foreach folder : ['support', 'unit', 'integration', 'fuzz', 'parity', 'python', 'compat', 'bench', 'conformance']
  subdir(folder)
endforeach
