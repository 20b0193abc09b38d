daemon_deps += declare_dependency(dependencies: opencl_dep,
                                  compile_args: '-DCL_TARGET_OPENCL_VERSION=120')
daemon_deps += declare_dependency(dependencies: cc.find_library('dl', required: false),
                                  compile_args: '-DHAVE_OPENCL')
daemon_sources += files(
  'builder.c',
  'builder_main.c',
  'builds.c',
  'checks.c',
  'compile.c',
  'discovery.c',
  'disk_cache.c',
  'drivers.c',
  'errors.c',
  'fence.c',
  'hidden.c',
  'launch.c',
  'objects.c',
  'opencl.c',
  'programs.c',
  'retune.c',
  'self_test.c',
  'self_test_verdict.c',
  'signature.c',
  'small_reads.c',
  'transfer.c',
  'user_launch.c',
  'user_program.c',
  'variants.c',
  'warm.c',
)

subdir('codegen')
subdir('steps')
subdir('general')
