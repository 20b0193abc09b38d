# A test program defines test_suite() and depends on support_dep; test() takes `env: test_env`.
support_lib = static_library('support',
  'answers.c', 'files.c', 'main.c', 'programs.c', 'runner.c', 'session.c', 'spaces.c',
  'value_text.c',
  c_args: ['-DSOURCE_ROOT="@0@"'.format(meson.project_source_root()),
           '-DBUILD_ROOT="@0@"'.format(meson.project_build_root())],
  dependencies: [check_dep, gpuc_dep],
)
support_dep = declare_dependency(link_with: support_lib, include_directories: '.',
                                 dependencies: [check_dep, gpuc_dep, m_dep])

# PoCL's threads abort under ASan's alternate stack, and its compiler leaks.
test_env = environment({
  'ASAN_OPTIONS': 'use_sigaltstack=0:allocator_may_return_null=1',
  'LSAN_OPTIONS': 'print_suppressions=0:suppressions=' + meson.current_source_dir() / 'leaks.supp',
  'UBSAN_OPTIONS': 'halt_on_error=1:print_stacktrace=1',
})

embedded_dep = declare_dependency(
  link_with: static_library('embedded', 'embedded.c', dependencies: [server_dep, gpuc_dep]),
  include_directories: '.',
  dependencies: [server_dep, gpuc_dep],
)

# For tests/scripts/check-kernels.sh, and the tests of warming.
if opencl_dep.found()
  null_opencl = shared_module('null_opencl', 'null_opencl.c', name_prefix: '',
    override_options: ['b_sanitize=none'],
    c_args: ['-DCL_TARGET_OPENCL_VERSION=120', '-Wno-unused-parameter'],
    dependencies: opencl_dep.partial_dependency(compile_args: true, includes: true))
endif
