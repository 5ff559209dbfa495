"""The files that `kernovad init` writes."""

import json

from kernovad.config import CONFIG_NAME

_SETTINGS = """\
# Kernova's settings. Restart the daemon after a change. docs/reference/settings.md lists every key.

# In "production", no model is downloaded unless it is named below.
env = "development"

[models]
# With no default, a small model is downloaded on first use and runs on this machine.
{default}

# Any server that speaks Chat Completions, such as vLLM or llama.cpp:
# [providers.openai]
# base_url = "http://127.0.0.1:8000/v1"
"""


def starter_files(model: str | None) -> dict[str, str]:
    default = (
        f"default = {json.dumps(model, ensure_ascii=False)}" if model else '# default = "provider/model"'
    )
    return {CONFIG_NAME: _SETTINGS.format(default=default)}
