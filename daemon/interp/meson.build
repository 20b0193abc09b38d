daemon_sources += files(
  'call.c',
  'expression.c',
  'globals.c',
  'library.c',
  'loop.c',
  'mentions_grad.c',
  'statement.c',
  'stored_call.c',
  'trace.c',
  'user_kernel_call.c',
)
