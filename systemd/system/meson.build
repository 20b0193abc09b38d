configure_file(input: 'gpucd.service.in', output: 'gpucd.service', configuration: paths,
               install_dir: 'lib/systemd/system')
install_data('gpucd.socket', 'gpucd-nvidia.service', install_dir: 'lib/systemd/system')
