"""What an embedder's cosines mean. Unrelated texts get 0.03 from one model, and 0.73 from another."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

UNRELATED_TEXTS = (
    "My sister teaches violin.",
    "The invoice is due in March.",
    "How tall is Mount Kenya?",
    "Restart the server after the update.",
    "Tomatoes need plenty of sun.",
    "We lost the match on penalties.",
    "Thanks, see you later.",
    "He broke his wrist while skating.",
    "The museum opens at ten.",
    "Copper conducts heat well.",
    "She prefers window seats.",
    "Parliament passed the budget.",
)

_MIN_DEVIATION = 0.01


class Calibration(NamedTuple):
    """The vectors of `UNRELATED_TEXTS`. Its methods import numpy, so call them off the loop."""

    vectors: Sequence[bytes]
    examples: Mapping[str, bytes]
    """Those of `precautions.EXAMPLES`."""

    def closeness_to_examples(self, query: bytes, texts: Sequence[str]) -> float:
        """The standard score of the nearest of these."""
        import numpy as np

        vector = np.frombuffer(query, np.float32)
        cosine = max(float(np.frombuffer(self.examples[text], np.float32) @ vector) for text in texts)
        return self.standard_scores(query, [cosine])[0]

    def standard_scores(self, query: bytes, cosines: Sequence[float]) -> list[float]:
        """How far each cosine to a query is above that of an unrelated text, in standard deviations."""
        import numpy as np

        matrix = np.stack([np.frombuffer(vector, np.float32) for vector in self.vectors])
        deviation = max(float((matrix @ matrix.T)[np.triu_indices(len(matrix), 1)].std()), _MIN_DEVIATION)
        usual = float((matrix @ np.frombuffer(query, np.float32)).mean())
        return [(cosine - usual) / deviation for cosine in cosines]
