# With -Dfuzz=true libFuzzer drives the targets. Otherwise replay.c does, as a test.
driver = declare_dependency(
  sources: ['target.c'] + (get_option('fuzz') ? [] : ['replay.c']),
  link_args: get_option('fuzz') ? ['-fsanitize=fuzzer'] : [],
)
fuzzers = [executable('fuzz_files', 'files.c', dependencies: [driver, formats_dep])]
foreach name : ['language', 'requests', 'saved']
  fuzzers += executable('fuzz_' + name, name + '.c', 'small_steps.c',
                        dependencies: [driver, embedded_dep],
                        link_args: '-Wl,--wrap=mock_step_run')
endforeach
alias_target('fuzzers', fuzzers, gpucd, gpucli)

if not get_option('fuzz')
  test('fuzz', find_program('fuzz.sh'), args: ['replay', meson.project_build_root(), '300'],
       depends: [fuzzers, gpucd, gpucli], env: test_env, suite: 'integration', timeout: 300)
endif
