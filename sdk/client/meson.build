client_sdk = declare_dependency()
