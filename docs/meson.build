install_man('man/gpucli.1', 'man/libgpuc.3', 'man/gpucd.conf.5', 'man/gpucd.8')

subdir('examples')
