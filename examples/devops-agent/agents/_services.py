"""The services that the agent looks after. The underscore marks this file as a helper."""

import json
import os
from contextlib import closing
from http.client import HTTPConnection
from typing import Literal

Service = Literal["api-gateway"]

ADDRESSES = {"api-gateway": os.environ.get("API_GATEWAY_ADDRESS", "127.0.0.1:8601")}


def request(service: Service, method: str, path: str) -> dict:
    with closing(HTTPConnection(ADDRESSES[service], timeout=10)) as connection:
        connection.request(method, path)
        response = connection.getresponse()
        return {"http_status": response.status, **json.load(response)}
