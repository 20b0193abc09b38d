paths = {'bindir': get_option('prefix') / get_option('bindir')}
subdir('system')
subdir('user')
install_data('gpuc.sysusers', rename: 'gpuc.conf', install_dir: 'lib/sysusers.d')
# Not into /etc, where a second install would replace what an administrator wrote.
install_data('gpucd.conf', install_dir: get_option('datadir') / 'gpuc')
