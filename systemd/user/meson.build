configure_file(input: 'gpucd.service.in', output: 'gpucd.service', configuration: paths,
               install_dir: 'lib/systemd/user')
install_data('gpucd.socket', install_dir: 'lib/systemd/user')
