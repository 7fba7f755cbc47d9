project('consumer', ['c', 'cpp'], default_options: ['cpp_std=c++20'])

foreach language : ['c', 'cpp']
  source = 'main.' + language
  executable(language + '_with_shared', source, dependencies: dependency('dynmsg'))
  executable(language + '_with_static', source, dependencies: dependency('dynmsg', static: true))
endforeach

foreach kind, static : {'shared': false, 'static': true}
  executable(
    'query_with_' + kind,
    'query.c',
    dependencies: dependency('dynmsg-query', static: static),
    build_by_default: false,
  )
endforeach
