# The search, which its tests link too.
tune_sources = files('progress.c', 'tune/rig.c', 'tune/search.c', 'tune/workloads.c')

gpucli = executable('gpucli',
  'answer.c', 'bindings.c', 'bundle.c',
  'cli.c', 'columns.c', 'commands.c', 'completion.c', 'daemon.c',
  'doctor.c', 'editor.c', 'findings.c', 'grid.c', 'json.c', 'machine.c', 'main.c', 'names.c',
  'options.c', 'pipeline.c', 'preview.c', 'prompt.c', 'tensor_name.c', 'transfer.c',
  'render.c', 'resident_mesh.c', 'shot.c',
  'prometheus.c', 'snapshot.c', 'timeline.c', 'top.c',
  'tune/report.c', 'tune/tune.c', tune_sources,
  dependencies: [formats_dep, m_dep, dependency('libedit')],
  install: true,
  install_rpath: get_option('prefix') / get_option('libdir'),
  # Or meson pads the path with a relative folder, in which the loader seeks every library anew.
  build_rpath: get_option('prefix') / get_option('libdir'),
)
