"""The Kernova daemon. Its modules are private: programs use `kernova_client`, or JSON-RPC."""

__version__ = "0.2.0"
