parity = executable('test_parity',
  'accuracy.c',
  'row_orders.c',
  'daemons.c',
  'general_tier.c',
  'spilling.c',
  'check.c', 'compare.c', 'device_pair.c', 'inputs.c', 'large.c', 'main.c', 'pipeline.c',
  'random_pipelines.c', 'suite.c',
  'cases/attention.c',
  'cases/conv.c',
  'cases/create.c',
  'cases/decimals.c', 'cases/dictionary.c', 'cases/elementwise.c',
  'cases/errors.c',
  'cases/image.c',
  'cases/indexing.c',
  'cases/matmul.c',
  'cases/order.c',
  'cases/reduce.c',
  'cases/relational.c',
  'cases/render.c',
  'cases/shape.c',
  'cases/tensor.c',
  'cases/text.c',
  'cases/window.c',
  dependencies: [engine_dep, support_dep],
)

# The settings are explained in main.c. Each run uses every core.
env = find_program('env')
test('fusion on the mock', env, args: ['GPUC_PARITY_DEVICE=mock', parity],
     env: test_env, suite: 'integration', timeout: 300, is_parallel: false)
if not opencl_dep.found()
  subdir_done()
endif

runs = {
  'CPU geometry': ['GPUC_PARITY_SEED=1'],
  # PoCL takes seconds to compile a kernel with barriers, so this has one case for each method.
  # Oclgrind runs them all, in a GPU's geometry made small.
  'GPU geometry': ['GPUC_PARITY_SEED=2', 'GPUC_TUNING=gpu,long_indices=1',
                   'GPUC_PARITY_CASE=unaligned_views,transpose_meets_rows,integer_totals,' +
                   'middle_axis,cumsum_of_integers,mask_rows,contended,matmul_fused,' +
                   'kept_values_and_rows,one_group,conv_stencil'],
}
oclgrind = find_program('oclgrind', required: false)
if oclgrind.found()
  simulated = ['GPUC_PARITY_SEED=3', 'GPUC_PARITY_LEVEL=oclgrind',
               oclgrind.full_path(), '--data-races', '--local-mem-size', '49152']
  runs += {
    'Oclgrind': ['GPUC_PARITY_TIER=fused'] + simulated,
    # An interpreter is slow in a simulator, so this has one case for each kind of step.
    'Oclgrind, general tier': ['GPUC_PARITY_TIER=general',
                               'GPUC_PARITY_CASE=broadcasts_of_four_axes,update_a_slice,' +
                               'gather_out_of_range,mask_rows,scatter_add_rows,one_group,' +
                               'middle_axis,cumsum_of_integers,matmul_fused'] + simulated,
  }
endif
foreach name, settings : runs
  test(name, env, args: settings + [parity],
       env: test_env, suite: 'parity', timeout: 1200, depends: [gpucd, gpucli], is_parallel: false)
endforeach
