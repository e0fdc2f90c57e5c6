criterion = dependency('criterion', include_type: 'system')

subdir('unit')
subdir('sim')
subdir('system')
subdir('fuzz')
