feed = declare_dependency()
