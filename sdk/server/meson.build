server_sdk = declare_dependency()
