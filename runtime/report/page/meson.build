# The report's page is compiled into the library. Meson configures again when one of these changes.
fs = import('fs')
script = ''
parts = [
  'model', 'packed', 'paths', 'rows', 'tree', 'hex', 'treemap', 'search', 'details', 'place', 'main',
]
foreach part : parts
  script += fs.read(part + '.js')
endforeach
page = fs.read('page.html').replace('/* style */', fs.read('page.css')).replace('/* script */', script)
halves = page.split('/* data */')
configure_file(
  input: 'sources.hpp.in',
  output: 'sources.hpp',
  configuration: {'BEFORE_DATA': halves[0], 'AFTER_DATA': halves[1]},
)
