"""What every stored record shares."""

from typing import Literal

from pydantic import BaseModel, ConfigDict

ScoredSplit = Literal["test", "val"]
Role = Literal["intra", "cross"]


class Record(BaseModel):
    # Keys added by a later release of the same format version are kept, not lost.
    model_config = ConfigDict(
        extra="allow", allow_inf_nan=False, protected_namespaces=(), use_attribute_docstrings=True
    )
