# An interpreter that was built without the sanitizers cannot load an extension built with them.
if has_python and get_option('b_sanitize') == 'none'
  test('python', find_program('pytest.sh'), env: {'GPUC_BUILD': meson.project_build_root()},
       depends: [python_extension, gpucd, gpucli], suite: 'python', timeout: 600, priority: 1)
endif
