daemon_sources += files(
  'choose.c',
  'collapse.c',
  'emit.c',
  'lower.c',
  'plan.c',
  'planner.c',
  'schedule.c',
  'schedule_whole_arrays.c',
  'stage.c',
  'stage_plan.c',
  'step_draft.c',
)
