"""One thin module for each group of RPC methods. Every function takes a `Caller`."""
