"""Documents: read into blocks, packed into chunks, and stored for search."""
