daemon_sources += files(
  'group.c',
  'join_rows.c',
  'key_codes.c',
  'key_digits.c',
  'key_origins.c',
  'key_ranges.c',
  'order.c',
)
