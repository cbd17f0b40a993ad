"""What a count gives."""

from pydantic import BaseModel


class Complexity(BaseModel, frozen=True):
    """None stands for a figure that cannot be known."""

    params: int | None = None
    flops: int | None = None
    """Twice the multiply-accumulates of convolutions, matrix products and recurrent cells."""
    uncounted_operators: tuple[str, ...] = ()
    """Operators that may hold multiply-accumulates which the count lacks."""
