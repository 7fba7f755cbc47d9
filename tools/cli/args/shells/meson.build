foreach script, place : {
  'bash.sh': 'bash-completion/completions/dynmsg',
  'dynmsg.fish': 'fish/vendor_completions.d/dynmsg.fish',
  'dynmsg.zsh': 'zsh/site-functions/_dynmsg',
}
  install_data(script, install_dir: get_option('datadir'), rename: place)
endforeach
