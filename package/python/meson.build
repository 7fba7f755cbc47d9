# The `dynmsg` command of a wheel. The program lies beside the extension module, where it finds the
# same bundled schemas. pyproject.toml makes a script that starts it.
python_program = custom_target(
  input: dynmsg_cli,
  output: 'dynmsg-program',
  command: [find_program('cp'), '@INPUT@', '@OUTPUT@'],
  install: true,
  install_dir: python.get_install_dir() / 'dynmsg',
  install_tag: 'python-package',
)
alias_target('python-command', python_program)
python.install_sources('dynmsg_command.py', install_tag: 'python-package')
