"""The fusion rules restated by brute force, sharing no code with the product.

A ballot is (text, confidence). Ballots come best member first.
"""

from fractions import Fraction

END = object()


def _beats(one, other, ballots, rule):
    """Compares the ballots at two places: by votes, then confidence, then standing."""
    choices = [choice for choice, _ in ballots]
    votes = [choices.count(choices[place]) for place in (one, other)]
    if rule != "hc" and votes[0] != votes[1]:
        return votes[0] > votes[1]
    if rule.endswith("hc") and ballots[one][1] != ballots[other][1]:
        return ballots[one][1] > ballots[other][1]
    return one <= other


def _unbeaten(ballots, rule):
    places = range(len(ballots))
    return next(
        ballots[one][0]
        for one in places
        if all(_beats(one, other, ballots, rule) for other in places)
    )


def fused_text(ballots, rule):
    cast = [(text, confidence) for text, confidence in ballots if text]
    if not cast:
        return ""
    if not rule.startswith("mvcp"):
        return _unbeaten(cast, rule)
    fused = ""
    while True:
        at = len(fused)
        column = [(text[at] if at < len(text) else END, confidence) for text, confidence in cast]
        winner = _unbeaten(column, rule)
        if winner is END:
            return fused
        fused += winner


def mean_rate(plate_sets, rows, rule, folded=False):
    def spell(text):
        return text.replace("O", "0").replace("I", "1") if folded else text

    total = Fraction(0)
    for plates in plate_sets:
        for plate, truth in enumerate(plates.truths):
            ballots = [(spell(plates.texts[r][plate]), plates.confidences[r][plate]) for r in rows]
            total += Fraction(fused_text(ballots, rule) == spell(truth), len(plates.truths))
    return total / len(plate_sets)
