daemon_deps += declare_dependency(dependencies: opencl_dep,
                                  compile_args: '-DCL_TARGET_OPENCL_VERSION=120')
