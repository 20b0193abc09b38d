daemon_sources += files(
  'group_codes.c',
  'join_rows.c',
  'key_codes.c',
  'key_dense.c',
  'key_decoder.c',
  'key_ranges.c',
  'order.c',
)
