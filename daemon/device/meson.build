
subdir('mock')

opencl_dep = dependency('OpenCL', required: get_option('opencl'))
if opencl_dep.found()
  subdir('opencl')
endif
