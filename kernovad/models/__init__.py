"""Calling models. A transport makes one attempt; `Models` turns it into a step, with retries and usage."""

from kernovad.models.request import ModelReply, ModelRequest
from kernovad.models.service import Models

__all__ = ["ModelReply", "ModelRequest", "Models"]
