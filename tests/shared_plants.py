"""Work out each plant's anatomy and binding once, and give later tests a copy.

Hundreds of tests grow the same few plants. These two steps of `core/` depend on their arguments
alone, so a result is used again only for arguments that are equal to the last bit. All that reads
or writes the scene runs every time.
"""

import hashlib
import pickle
from dataclasses import replace

from growth_addon.core.bind.plantings import bind_planting
from growth_addon.core.planting import read_planting

_MOST_VERTICES = 50_000  # larger plants are rare, and would fill the memory
_MOST_ANATOMIES = 32  # each takes about 10 MB


def _digest(*arguments):
    return hashlib.sha256(pickle.dumps(arguments)).digest()


class SharedPlants:
    def __init__(self):
        self._anatomies, self._bindings = {}, {}
        self._latest = None, None  # an anatomy, and the digest of what it was made from

    def analyse(self, mesh, hints):
        """In the place of `read_planting`."""
        if len(mesh.points) > _MOST_VERTICES:
            return read_planting(mesh, hints)
        key = _digest(mesh, replace(hints, surroundings=None))
        # A support is measured in the scene, and is not in the key. So no plant near one is shared.
        asked, stored = self._anatomies.get(key, ([], None))
        if stored and not any(map(hints.surroundings, asked)):
            self._latest = pickle.loads(stored), key
            self._keep(key, asked, stored)
            return self._latest[0]
        asked, answers = [], []

        def surroundings(static):
            asked.append(static.copy())
            answers.append(hints.surroundings(static))
            return answers[-1]

        found = read_planting(mesh, replace(hints, surroundings=surroundings))
        if not any(answers):
            self._latest = found, key
            self._keep(key, asked, pickle.dumps(found))
        return found

    def _keep(self, key, asked, stored):
        """The one that has gone unused for longest makes room."""
        self._anatomies.pop(key, None)
        self._anatomies[key] = asked, stored
        if len(self._anatomies) > _MOST_ANATOMIES:
            del self._anatomies[next(iter(self._anatomies))]

    def bind(self, plant, *arguments):
        """In the place of `bind_planting`."""
        latest, source = self._latest
        if plant is not latest:
            return bind_planting(plant, *arguments)
        if (key := _digest(source, *arguments)) in self._bindings:
            return pickle.loads(self._bindings[key])
        self._bindings[key] = pickle.dumps(bound := bind_planting(plant, *arguments))
        return bound
