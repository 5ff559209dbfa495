"""The child process that imports a project or a plugin, and serves it as a client."""
