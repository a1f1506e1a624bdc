"""Columns of numbers and text, packed small and fast for scripts/words.js.

The bytes are a line of JSON and then the numbers, in gzip and base64. So no text in them can be read as HTML.
"""

import base64
import json
from typing import Any

import numpy as np
import pandas as pd
from isal import igzip

_MISSING = -(2**31)


class Packer:
    """Each of its methods gives the JSON that stands for a column."""

    def __init__(self) -> None:
        self._planes: list[bytes] = []
        self._texts: list[tuple[pd.Series, dict[str, Any]]] = []

    def numbers(self, values: Any, digits: int = 0) -> dict[str, Any]:
        """They become 32-bit whole numbers, of which all first bytes are stored, then all second ones, and so on."""
        numbers = pd.Series(values).to_numpy(dtype=float, na_value=np.nan)
        is_known = np.isfinite(numbers)
        scale = min(10**digits, 2e9 / np.abs(numbers[is_known]).max(initial=1))
        whole, start = np.where(is_known, np.rint(numbers * scale), _MISSING).astype("<i4"), sum(map(len, self._planes))
        self._planes.append(whole.view(np.uint8).reshape(-1, 4).T.tobytes())
        return {"packedAt": start, "count": len(whole), "scale": scale}

    def coded(self, values: pd.Series) -> dict[str, Any]:
        """The distinct `values`, sorted if they are many, and the rows' `codes`."""
        codes, distinct = values.factorize(sort=values.nunique() > 50)
        return {"name": values.name, "values": distinct.tolist(), "codes": self.numbers(codes)}

    def texts(self, texts: pd.Series) -> dict[str, Any]:
        """Their places in `texts`, the one list of all distinct texts. `packed` fills them in."""
        column: dict[str, Any] = {}
        self._texts.append((texts.astype("str"), column))
        return column

    def packed(self, data: dict[str, Any]) -> str:
        codes, distinct = pd.concat([texts for texts, _ in self._texts]).factorize()
        for texts, column in self._texts:
            own, codes = np.split(codes, [len(texts)])
            column |= self.numbers(own)
        line = json.dumps(data | {"texts": distinct.tolist()}, ensure_ascii=False, separators=(",", ":")) + "\n"
        return base64.b64encode(igzip.compress(b"".join([line.encode(), *self._planes]), mtime=0)).decode()
