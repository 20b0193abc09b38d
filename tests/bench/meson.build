executable('gpuc-latency', 'latency.c', dependencies: [gpuc_dep, threads_dep])
