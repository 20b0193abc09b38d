project('gpuc', 'c',
  version: '0.1.0',
  meson_version: '>=0.61',
  default_options: ['c_std=gnu11', 'warning_level=2', 'buildtype=debugoptimized'],
)

cc = meson.get_compiler('c')
add_project_arguments(
  '-D_GNU_SOURCE',
  '-DGPUC_VERSION_TEXT="@0@"'.format(meson.project_version()),
  '-ffp-contract=off', # the mock's float arithmetic must round as the kernels' does
  cc.get_supported_arguments('-Wshadow', '-Wstrict-prototypes', '-Wmissing-prototypes', '-Wvla',
                             '-Wno-missing-field-initializers'),
  language: 'c',
)

if get_option('fuzz')
  add_project_arguments('-fsanitize=fuzzer-no-link', language: 'c')
  add_project_link_arguments('-fsanitize=fuzzer-no-link', language: 'c')
endif

root_inc = include_directories('.')
m_dep = cc.find_library('m')
threads_dep = dependency('threads')

subdir('proto')
subdir('kernels')
subdir('daemon')
subdir('client')
subdir('systemd')
subdir('docs')
subdir('tests')
