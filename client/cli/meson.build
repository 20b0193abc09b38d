# Only the prompt uses libedit, yet loading it and what it needs would take a quarter of a short
# command's time. So they are linked in where the system has their archives, and their licences to
# install with them.
editor_deps = []
licences = {}
foreach name, package : {'edit': 'libedit', 'tinfo': 'libncurses', 'bsd': 'libbsd', 'md': 'libmd'}
  archive = cc.find_library(name, static: true, required: false)
  licence = '/usr/share/doc' / package + '-dev/copyright'
  if archive.found() and import('fs').is_file(licence)
    editor_deps += archive
    licences += {package: licence}
  endif
endforeach
if editor_deps.length() == 4 and cc.has_function('el_init', dependencies: editor_deps)
  # In a wheel, datadir stands for the environment's root.
  share = get_option('wheel') ? get_option('datadir') / 'share' : get_option('datadir')
  foreach package, licence : licences
    install_data(licence, rename: package, install_dir: share / 'gpuc/licenses',
                 install_tag: get_option('wheel') ? 'python-runtime' : 'runtime')
  endforeach
else
  editor_deps = [dependency('libedit')]
endif

# The search, which its tests link too.
tune_sources = files('output/progress.c', 'tune/search.c', 'tune/testbed.c', 'tune/workloads.c')

gpucli = executable('gpucli',
  'cli.c', 'completion.c', 'editor.c',
  'entry.c', 'main.c', 'options.c', 'prompt.c', 'snapshot.c',
  'commands/bindings.c', 'commands/camera.c', 'commands/column_summary.c', 'commands/commands.c',
  'commands/daemon.c', 'commands/get.c', 'commands/jobs.c',
  'commands/named_tensors.c', 'commands/names.c', 'commands/pipeline.c', 'commands/put.c',
  'commands/render.c', 'commands/resident_mesh.c', 'commands/selection.c', 'commands/tensor_name.c',
  'commands/top.c', 'commands/warm.c',
  'doctor/doctor.c', 'doctor/lacks.c', 'doctor/probe.c', 'doctor/report.c',
  'output/answer.c', 'output/grid.c', 'output/json.c', 'output/preview.c', 'output/prometheus.c',
  'output/timeline.c',
  'tune/report.c', 'tune/tune.c', tune_sources,
  dependencies: [formats_dep, m_dep, proto_dep, editor_deps],
  install: true,
  install_rpath: get_option('prefix') / get_option('libdir'),
  # Or meson pads the path with a relative folder, in which the loader seeks every library anew.
  build_rpath: get_option('prefix') / get_option('libdir'),
)
