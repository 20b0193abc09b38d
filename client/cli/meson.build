gpucli = executable('gpucli',
  'answer.c', 'bindings.c', 'cli.c', 'columns.c', 'commands.c', 'completion.c', 'daemon.c',
  'doctor.c', 'editor.c', 'findings.c', 'grid.c', 'json.c', 'machine.c', 'main.c', 'names.c',
  'options.c', 'pipeline.c', 'preview.c', 'progress.c', 'prompt.c', 'transfer.c',
  'render.c', 'resident_mesh.c', 'shot.c',
  dependencies: [formats_dep, dependency('libedit')],
  install: true,
  install_rpath: get_option('prefix') / get_option('libdir'),
)
