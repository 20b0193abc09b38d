daemon_sources += files(
  'constant_fold.c',
  'graph.c',
  'narrow_atomics.c',
  'node.c',
  'node_keyed.c',
  'node_map.c',
  'node_place.c',
  'node_step.c',
  'node_table.c',
  'node_view.c',
  'row_source.c',
  'walk.c',
)
