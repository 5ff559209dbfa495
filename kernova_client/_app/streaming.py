"""Turning `run.token` notifications into text that is yielded once, whatever is sent again."""

from kernova_client.errors import StreamRestarted
from kernova_client.protocol.intents import Token


class StreamedText:
    """The text of one model call at a time. A call that starts again may go on if it says the same."""

    def __init__(self, run_id: str) -> None:
        self._run_id = run_id
        self._step: str | None = None
        self._yielded: list[str] = []
        self._unrepeated = ""
        """Text that has been yielded, and that the restarted call has yet to say again."""

    def take(self, token: Token) -> str:
        """The part of a token that is new."""
        if token.step != self._step:
            self._require(not self._unrepeated)
            self._step, self._yielded = token.step, []
        elif token.offset == 0:
            self._unrepeated = "".join(self._yielded)
        overlap = min(len(self._unrepeated), len(token.token))
        self._require(token.token[:overlap] == self._unrepeated[:overlap])
        self._unrepeated = self._unrepeated[overlap:]
        self._yielded.append(token.token[overlap:])
        return self._yielded[-1]

    def finish(self, answer: str) -> str:
        """What is left of the answer, if some of it was written while there was no connection."""
        yielded = "".join(self._yielded)
        self._require(answer.startswith(yielded) or not (answer or self._unrepeated))
        return answer[len(yielded) :]

    def _require(self, still_valid: bool) -> None:
        if not still_valid:
            raise StreamRestarted(
                "The model call was made again, so the text so far is void. The run carries on: "
                f'get its answer with `await app.get_kernel().runs.wait("{self._run_id}")`.',
                runId=self._run_id,
            )
