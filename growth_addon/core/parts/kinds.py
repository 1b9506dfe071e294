"""The kinds of part that a plant is made of."""

from enum import IntEnum

UNMARKED = -1  # in place of a kind


class Kind(IntEnum):
    """The numbers are stored, and materials read them."""

    STEM = 0
    LEAF = 1
    PETAL = 2
    FRUIT = 3
    CROWN = 4  # a lump, cone or shell that stands for foliage, or a mushroom's cap
    SUPPORT = 5  # a pot, floor or wall, which stays put
