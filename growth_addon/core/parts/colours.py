"""What a colour says of a part: green is foliage, and a light or vivid colour is a bloom or fruit.

Bark, soil and shade are neither.
"""

from __future__ import annotations

import numpy as np

from ..geometry.arrays import TINY, Floats, Ints, group_mean, ramp
from ..geometry.paint import Swatches


def green_and_showy(swatches: Swatches | None, groups: Ints, count: int) -> tuple[Floats, Floats]:
    """For each group of vertices, the shares of what can be seen of it that are each."""
    if swatches is None:
        return np.zeros(count, np.float32), np.zeros(count, np.float32)
    swatches = swatches.take(np.flatnonzero(groups[swatches.vertices] >= 0))
    red, green, blue = channels = swatches.colours.T.copy()
    lightest, darkest = channels.max(axis=0), channels.min(axis=0)
    saturation = 1 - darkest / (lightest + TINY)
    hue = np.degrees(np.arctan2(3**0.5 * (green - blue), 2 * red - green - blue)) % 360

    def within(first: Floats | float, last: float) -> Floats:
        return ramp(hue - first, -8, 8) * ramp(hue, last + 8, last - 8)

    # Bark is a dark orange, so orange, yellow and white must be light to count.
    light = ramp(lightest, 0.6, 0.8)
    # Pure yellow has the hue of olive, which is darker, and of a pale stalk, which is weaker.
    yellow = light * ramp(saturation, 0.65, 0.85)
    leafy = within(58 + 9 * yellow, 190) * ramp(saturation, 0.04, 0.14)
    vivid = np.maximum(within(190, 372), ramp(hue, 16, 4)) * ramp(saturation, 0.15, 0.35)
    vivid *= ramp(lightest, 0.04, 0.12)  # black has no hue to speak of
    showy = np.maximum(light * (1 - leafy * ramp(saturation, 0.1, 0.25)), vivid)
    owners, weights = groups[swatches.vertices], swatches.areas * swatches.alphas
    return group_mean(owners, leafy, count, weights), group_mean(owners, showy, count, weights)


def contrast(green: Floats, areas: Floats) -> float:
    """How much a showy colour means: nothing on a plant with no green, such as a tree in autumn."""
    return float(ramp(np.array(green @ areas / (areas.sum() + TINY)), 0.01, 0.04))
