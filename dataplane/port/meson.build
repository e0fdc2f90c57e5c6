ports = declare_dependency()
