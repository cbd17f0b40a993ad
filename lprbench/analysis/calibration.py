"""Platt scaling, which makes the confidences of different members comparable."""

import numpy as np
from scipy.optimize import minimize
from scipy.special import expit, logit

from lprbench.deploy.fusion_rule import Scaling
from lprbench.device.pipeline.further_votes import MAX_CONFIDENCE


def fit_scaling(confidences: np.ndarray, right: np.ndarray) -> Scaling:
    odds = _log_odds(confidences)
    # Platt's softened targets keep the fit finite for a member that is always right.
    targets = np.where(right, (right.sum() + 1) / (right.sum() + 2), 1 / ((~right).sum() + 2))

    def loss(scaling: np.ndarray) -> tuple[float, np.ndarray]:
        scaled = scaling[0] * odds + scaling[1]
        errors = expit(scaled) - targets
        value = (np.logaddexp(0, scaled) - targets * scaled).sum()
        return value, np.array([errors @ odds, errors.sum()])

    fit = minimize(loss, [0, 0], jac=True, method="L-BFGS-B", bounds=[(0, None), (None, None)])
    slope, intercept = fit.x.round(4).tolist()
    return slope, intercept


def calibrate_many(confidences: np.ndarray, scaling: Scaling) -> np.ndarray:
    return 0.5 + 0.5 * np.tanh((scaling[0] * _log_odds(confidences) + scaling[1]) / 2)


def _log_odds(confidences: np.ndarray) -> np.ndarray:
    return logit(np.clip(confidences, 1 - MAX_CONFIDENCE, MAX_CONFIDENCE))
