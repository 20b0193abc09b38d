daemon_sources += files(
  'choose.c',
  'collapse.c',
  'emit.c',
  'lower.c',
  'plan.c',
  'schedule.c',
  'schedule_whole_arrays.c',
  'stage.c',
  'step_draft.c',
)
