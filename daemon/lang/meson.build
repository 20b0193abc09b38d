daemon_sources += files(
  'expression.c',
  'habits.c',
  'lexer.c',
  'literal.c',
  'parser.c',
  'point_at.c',
  'statement.c',
  'utf8.c',
  'visit.c',
)
