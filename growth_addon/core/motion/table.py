"""The table that playback reads: a row for each short piece of skeleton, and for each organ.

Stems come first, then organs with those that carry others before the rest, then the flaps by which
leaves fold, and caps and blooms close.
"""

from __future__ import annotations

from dataclasses import dataclass, fields, replace

import numpy as np

from ..geometry.arrays import (
    TINY,
    Floats,
    Ints,
    Mask,
    among,
    filled,
    gather,
    group_mean,
    group_sum,
    indices,
    length,
)
from ..geometry.graph import depths, path_maxima, path_sums, subtree_maxima
from ..parts.kinds import Kind
from ..parts.organs import Organs
from .buds import find_lattices
from .flaps import find_flaps
from .fronds import with_fronds
from .holds import Holds
from .rows import Flaps, OrganVertices, Stems
from .seats import Places, seat_bendiness
from .seedlings import slimness
from .shoots import develop_shoots
from .unfolding import schedule, unfold_organs
from .wind import bendiness, flutters

ROWS_ALONG = 100  # rows on the longest path, at least
_BULK = 8  # of its mean radius: a bulky plant takes as long to fill out as to grow this far
_ORGAN_BULK = 3  # of its size: the same for an organ
_CHAIN_PACE = 2  # growth passes from one organ to the next at half the front's speed
_UNSEEN = 0.05  # of the time that it would take in the open
_MOST_HIDDEN = 0.6
_PACE_ROWS = 160  # by whose areas the pace is evened
# These columns are added up over rows, so a flap must not repeat its organ's values.
_SUMMED = ("step", "area", "bendiness", "gap")

Columns = dict[str, Floats]


@dataclass(frozen=True)
class Table:
    """Each is (rows,) or (rows, 3), and named as it is stored. `scene.store.schema` says what each
    holds. Times are shares of the growing time."""

    position: Floats
    parent: Ints
    tail: Ints
    branch: Ints
    kind: Ints
    rigid: Mask
    step: Floats
    step_together: Floats
    spread: Floats
    gradient: Floats
    area: Floats
    hold: Ints
    step_develop: Floats
    onset: Floats
    span: Floats
    lag: Floats
    opening: Floats
    room: Floats
    laden: Floats
    fork: Ints
    collar: Floats
    bend: Floats
    curl: Floats
    tuck: Floats
    flex: Floats
    bendiness: Floats
    flutter: Floats
    gap: Floats
    hidden: Floats
    shortfall: Floats
    plant: Ints
    first_branch: Ints
    slimness: Floats
    swelling: Floats

    @property
    def sprouts(self) -> Mask:
        return (self.parent >= 0) & (self.branch != self.branch[self.parent])

    @property
    def clings(self) -> Mask:
        return self.rigid

    @property
    def doublings(self) -> Ints:
        return filled(len(self.parent), int(depths(self.parent).max() + 1).bit_length())

    def kinds_at(self, rows: Ints) -> Ints:
        """The kind of each of some rows, of which -1 stays put."""
        return np.append(self.kind, [Kind.SUPPORT]).take(rows)

    def with_rows(self, columns: Columns) -> Table:
        return Table(**_stacked([vars(self), columns]))


def _stacked(blocks: list[Columns]) -> Columns:
    """Blocks of rows as one. A block that lacks a column has zeros there."""
    stacked_: Columns = {}
    for name in (each.name for each in fields(Table)):
        like = next((block[name] for block in blocks if name in block), np.zeros(0, np.float32))
        parts = [
            block.get(name, np.zeros((len(block["parent"]), *like.shape[1:]), like.dtype))
            for block in blocks
        ]
        stacked_[name] = np.concatenate(
            parts, dtype=np.float32 if like.dtype.kind == "f" else like.dtype
        )
    return stacked_


def build_table(
    stems: Stems,
    anchors: Places,
    organs: Organs | None,
    hung_on: Ints,
    vertices: OrganVertices,
    holds: Holds,
) -> tuple[Table, Flaps]:
    """Also what the organs' vertices follow, as rows of it. `anchors` are those of the wood's
    vertices, and `hung_on` is each organ's stem row, or -1."""
    skeleton, count = stems.skeleton, len(stems.steps)
    stems = with_fronds(stems, organs, hung_on) if organs else stems
    unseen = np.where(holds.buried, _UNSEEN, 1)
    stems = replace(stems, steps=stems.steps * unseen, areas=stems.areas * unseen)
    loads = stems.areas.copy()
    if organs:
        loads += group_sum(hung_on[hung_on >= 0], organs.areas[hung_on >= 0], count)
    block, longest, total = _stem_rows(stems)
    block |= develop_shoots(stems, holds, loads, organs, hung_on)
    block["slimness"] = slimness(stems, holds, organs)
    block["bendiness"], block["flutter"] = bendiness(stems, holds), np.zeros((count, 3))
    times = path_sums(skeleton.parents, block["step_develop"])
    for_blades, for_organs = schedule(stems, organs, hung_on, times)
    blocks, flaps = [block | for_blades], Flaps.none(0)
    if organs:
        order = np.argsort(
            ~among(organs.carriers[organs.carriers >= 0], len(hung_on)), kind="stable"
        )
        own_rows = count + np.argsort(order)
        block = _organ_rows(organs, hung_on, own_rows, blocks[0], longest, total) | for_organs
        block |= unfold_organs(organs, vertices, hung_on, holds.still)
        block["flutter"], on_stems = flutters(organs), np.where(organs.carriers < 0, hung_on, -1)
        block["bendiness"] = seat_bendiness(
            skeleton, blocks[0]["bendiness"], anchors, organs.pivots, on_stems
        )
        blocks.append({name: values[order] for name, values in block.items()})
        flaps, first = (
            find_flaps(organs, vertices) + find_lattices(organs, vertices),
            count + len(order),
        )
        own = {name: values[flaps.organs] for name, values in block.items()}
        own |= {
            "parent": own["tail"],
            "tail": np.where(flaps.tails < 0, own["tail"], first + flaps.tails),
            "opening": own["opening"] + flaps.delays,
            "position": flaps.positions,
            "bend": flaps.bends,
            "tuck": flaps.tucks,
        }
        blocks.append({n: v for n, v in own.items() if not n.startswith(_SUMMED)})
        rows = np.where(flaps.of_vertex < 0, own_rows[vertices.owners], first + flaps.of_vertex)
        flaps = replace(flaps, of_vertex=rows, partners=first + flaps.partners)
    columns = _stacked(blocks)
    columns["area"] = _representative(columns["area"])
    columns["hidden"][:] = _hidden_share(columns, holds, organs)
    return Table(**columns), flaps


def _hidden_share(columns: Columns, holds: Holds, organs: Organs | None) -> float:
    """How much of its height a plant has before it shows above its pot.

    A buried stem takes no time, so only what starts in the pot without one counts.
    """
    heights = np.append(
        columns["position"][:, 2], organs.centres[:, 2] + organs.sizes / 4 if organs else []
    )
    foot = columns["position"][columns["parent"] < 0, 2].min()
    lifted = path_maxima(
        columns["parent"], among(np.flatnonzero(holds.buried), len(columns["area"]))
    )
    share = np.clip((holds.rim - foot) / (heights.max() - foot + TINY), 0, _MOST_HIDDEN)
    return float(share * columns["area"][~lifted].sum())


def _stem_rows(stems: Stems) -> tuple[Columns, float, float]:
    """Also the longest path, and the length that the whole growing time stands for."""
    skeleton, steps = stems.skeleton, stems.steps
    parents, ends = skeleton.parents, path_sums(skeleton.parents, steps)
    longest = float(ends.max())
    total = longest + _BULK * float(np.average(stems.radii, weights=stems.areas + TINY)) + TINY
    # Each segment takes its share of the time that is left for the longest way on from it.
    ahead = subtree_maxima(parents, ends) - ends
    left = np.exp(path_sums(parents, np.log((ahead + 1e-12) / (ahead + steps + 1e-12))))
    together = longest * (np.append(left, [1])[parents] - left).clip(min=0)
    columns = {
        "position": skeleton.points,
        "parent": parents,
        "tail": skeleton.tails,
        "branch": skeleton.branches,
        "kind": stems.kinds,
        "rigid": np.zeros(len(parents), bool),
        "step": steps / total,
        "step_together": together / total,
        "spread": np.ones(len(parents)),
        "gradient": skeleton.arcs / (skeleton.arcs.max() + TINY),
        "area": stems.areas,
        "plant": filled(len(parents), 0),
        "first_branch": filled(len(parents), 0),
    }
    return columns, longest, total


def _organ_rows(
    organs: Organs, hung_on: Ints, own_rows: Ints, stems: Columns, longest: float, total: float
) -> Columns:
    carried = organs.carriers >= 0
    waits = (
        _CHAIN_PACE
        * length(organs.pivots - gather(organs.pivots, organs.carriers))
        * carried
        / total
    )
    holders = np.where(carried[:, None], organs.pivots[organs.carriers], stems["position"][hung_on])
    return {
        "gap": (organs.gaps / (length(organs.pivots - holders) + TINY)).clip(max=1),
        "position": organs.pivots,
        "parent": np.where(carried, own_rows[organs.carriers], hung_on),
        "tail": own_rows,
        "branch": own_rows,
        "kind": organs.kinds,
        "rigid": np.ones(len(carried), bool),
        "step": waits,
        "step_together": waits,
        "spread": (longest + _ORGAN_BULK * organs.sizes) / total,
        "gradient": np.append(stems["gradient"], [0])[hung_on],
        "area": organs.areas,
    }


def _representative(areas: Floats) -> Floats:
    """The areas of a few rows that stand for all, as shares; zero for the others."""
    marks = (indices(_PACE_ROWS) + 0.5) / _PACE_ROWS * areas.sum(dtype=np.float64)
    rows = np.searchsorted(np.cumsum(areas, dtype=np.float64), marks).clip(max=len(areas) - 1)
    shares = (np.bincount(rows, minlength=len(areas)) / _PACE_ROWS).astype(np.float32)
    shares[0] += TINY  # the nodes find each plant by its first row
    return shares


def delay_steps(parents: Ints, row_of_vertex: Ints, weights: Floats) -> Floats:
    """Painted vertex weights as each row's added delay, so that no child precedes its parent."""
    bound = row_of_vertex >= 0
    delays = path_maxima(parents, group_mean(row_of_vertex[bound], weights[bound], len(parents)))
    return delays - np.append(delays, [0])[parents]
