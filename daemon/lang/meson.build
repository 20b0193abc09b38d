daemon_sources += files(
  'control.c',
  'escape.c',
  'expression.c',
  'function.c',
  'habits.c',
  'lexer.c',
  'literal.c',
  'parser.c',
  'point_at.c',
  'statement.c',
  'utf8.c',
  'visit.c',
)
