"""Work out each plant's anatomy, binding and bones once, and give later tests a copy.

Hundreds of tests grow the same few plants. These steps of `core/` depend on their arguments
alone, so a result is used again only for arguments that are equal to the last bit. All that reads
or writes the scene runs every time.
"""

import hashlib
import io
import pickle
from dataclasses import replace

from growth_addon.core.bind.plantings import bind_planting
from growth_addon.core.geometry import cells
from growth_addon.core.motion.bones import choose_bones
from growth_addon.core.planting import read_planting

_MOST_VERTICES = 50_000  # larger plants are rare, and would fill the memory
_MOST_ANATOMIES = 96  # each takes about 6 MB


def _digest(*arguments):
    return hashlib.sha256(pickle.dumps(arguments)).digest()


def _shapes(answers):
    return [each and each.corners for each in answers]


_answers = []  # the surroundings of the anatomy that is being unpacked


def _answer(number):
    return _answers[number]


def _packed(planting, answers):
    """Surroundings hold a search tree, which cannot be pickled, so they go in by their number."""
    numbers = {id(each): number for number, each in enumerate(answers)}
    pickler = pickle.Pickler(file := io.BytesIO(), pickle.HIGHEST_PROTOCOL)
    kinds = map(type, filter(None, answers))
    pickler.dispatch_table = dict.fromkeys(kinds, lambda each: (_answer, (numbers[id(each)],)))
    pickler.dump(planting)
    return file.getvalue()


def _unpacked(stored, answers):
    _answers[:] = answers
    return pickle.loads(stored)


class SharedPlants:
    def __init__(self):
        self._anatomies, self._bindings, self._asked, self._bones = {}, {}, {}, {}
        self._latest = None, None  # an anatomy, and the digest of what it was made from

    def analyse(self, mesh, hints):
        """In the place of `read_planting`."""
        if len(mesh.points) > _MOST_VERTICES:
            return read_planting(mesh, hints)
        key = _digest(mesh, replace(hints, surroundings=None), cells._FEWEST_CELLS)
        # What stands near the plant is read from the scene on demand, so it is asked for again.
        answers = list(map(hints.surroundings, self._asked.get(key, ())))
        whole = _digest(key, _shapes(answers))
        if stored := self._anatomies.pop(whole, None):
            found = _unpacked(stored, answers)
        else:
            asked, answers = [], []

            def surroundings(static):
                asked.append(static.copy())
                answers.append(hints.surroundings(static))
                return answers[-1]

            found = read_planting(mesh, replace(hints, surroundings=surroundings))
            self._asked[key], whole = asked, _digest(key, _shapes(answers))
            stored = _packed(found, answers)
        self._anatomies[whole], self._latest = stored, (found, whole)
        if len(self._anatomies) > _MOST_ANATOMIES:  # the one unused for longest makes room
            del self._anatomies[next(iter(self._anatomies))]
        return found

    def bind(self, plant, *arguments):
        """In the place of `bind_planting`."""
        latest, source = self._latest
        if plant is not latest:
            return bind_planting(plant, *arguments)
        if (key := _digest(source, *arguments)) in self._bindings:
            return pickle.loads(self._bindings[key])
        self._bindings[key] = pickle.dumps(bound := bind_planting(plant, *arguments))
        return bound

    def choose_bones(self, *arguments):
        if (key := _digest(*arguments)) not in self._bones:
            self._bones[key] = pickle.dumps(choose_bones(*arguments))
        return pickle.loads(self._bones[key])
