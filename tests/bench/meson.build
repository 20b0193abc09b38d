executable('gpuc-latency', 'latency.c', dependencies: [gpuc_dep, threads_dep])
executable('gpuc-repeat', 'repeat.c', dependencies: gpuc_dep)
