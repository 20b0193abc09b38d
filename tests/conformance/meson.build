# The suites of `./run conformance`: each is a name and a command, which runs after the whole build.
# They are declared with benchmark() because a plain `meson test` leaves those out.
built = meson.project_build_root() / 'tests'
suites = {
  'csv': [built / 'unit/test_csv'],
  'images': [built / 'unit/test_images'],
  'npy': [built / 'unit/test_npy'],
  'ops': [built / 'unit/test_ops'],
  'published': [built / 'integration/test_published'],
  'queries': [built / 'integration/test_queries'],
}
if opencl_dep.found()
  suites += {
    'examples': [built / 'integration/test_examples'],
    'render_device': [built / 'integration/test_render_device'],
  }
endif

# An interpreter that was built without the sanitizers cannot load an extension built with them.
if has_python and get_option('b_sanitize') == 'none'
  pytest = ['GPUC_BUILD=' + meson.project_build_root(), files('../python/pytest.sh')]
  with_fixtures = pytest + ['-o', 'pythonpath=tests/python', '-p', 'conftest']
  suites += {
    'arrow_integration': pytest + ['tests/python/test_files.py', '-k', 'integration'],
    'embed_example': with_fixtures + ['tests/conformance/test_embed_example.py'],
    'onnx': with_fixtures + ['tests/conformance/test_onnx.py'],
    'public_files': with_fixtures + ['tests/conformance/test_public_files.py'],
  }
endif

env = find_program('env')
foreach name, command : suites
  benchmark(name, env, args: command, env: test_env, suite: 'conformance', timeout: 1800)
endforeach
