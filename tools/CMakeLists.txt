# The commands: thin mains over the libraries.
