"""How a recipe's members come to one reading. `device.pipeline.ensemble` carries it out."""

from lprbench.config import Config


class FusionRule(Config):
    strategy: str = "mv-hc"
