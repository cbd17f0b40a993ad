"""The names that a suite gives to the weights it trains, as in `paper-k+layers2+heads2.AI-HUB`.

They are how a result, by itself, says what each entry's part in a study is.
"""

import re
from typing import NamedTuple, Self

_NAME = re.compile(r"([\w-]+)((?:\+[a-z_]+\d+)*)(?:\.([\w-]+))?")
_OPTION = re.compile(r"\+([a-z_]+)(\d+)")


class Variant(NamedTuple):
    study: str
    options: dict[str, int]
    """What was varied."""
    dataset: str | None
    """None for a model of all the training sets together."""

    def __str__(self) -> str:
        options = "".join(f"+{key}{value}" for key, value in self.options.items())
        return self.study + options + (f".{self.dataset}" if self.dataset else "")

    @classmethod
    def parse(cls, name: str | None) -> Self:
        """A name of another form is all `study`."""
        match = _NAME.fullmatch(name or "")
        if match is None:
            return cls(name or "", {}, None)
        options = {key: int(value) for key, value in _OPTION.findall(match[2])}
        return cls(match[1], options, match[3])
