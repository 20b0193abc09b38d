gpuc_dep = declare_dependency(include_directories: 'include')

subdir('formats')
subdir('cli')
