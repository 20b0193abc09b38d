daemon_sources += files(
  'buffer.c',
  'command.c',
  'device.c',
  'doorbell.c',
  'errands.c',
  'inflight.c',
  'features.c',
  'host_region.c',
  'job.c',
  'look_ahead.c',
  'pool.c',
  'scheduler.c',
  'selection.c',
  'spill.c',
  'status_word.c',
  'tunable.c',
  'user_kernel.c',
  'window.c',
  'workers.c',
)

subdir('mock')

opencl_dep = dependency('OpenCL', required: get_option('opencl'))
if opencl_dep.found()
  subdir('opencl')
endif
