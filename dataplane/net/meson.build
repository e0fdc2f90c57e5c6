net = declare_dependency()
