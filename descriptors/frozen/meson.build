# These never change: stored fingerprints depend on which fields they know.
install_subdir('tensorflow-2.8', install_dir: get_option('datadir') / 'dynmsg')
