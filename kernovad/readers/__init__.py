"""From bytes to Markdown, for documents, watchers, `file-read`, `http-fetch`, mail and attachments.

The daemon calls `pool.Readers`, which runs the other modules in a child process. They import little, and this
file imports nothing, so that a child starts quickly.
"""
