world = declare_dependency()
