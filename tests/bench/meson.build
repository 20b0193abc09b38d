executable('gpuc-latency', 'latency.c', dependencies: [gpuc_dep, threads_dep])
executable('gpuc-repeat', 'repeat.c', dependencies: gpuc_dep)
if opencl_dep.found()
  executable('gpuc-driver', 'driver.c', dependencies: [gpuc_dep, opencl_dep],
             c_args: '-DCL_TARGET_OPENCL_VERSION=120')
endif
