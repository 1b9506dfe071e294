"""Work out each plant's anatomy and binding once, and give later tests a copy.

Hundreds of tests grow the same few plants. These two steps of `core/` depend on their arguments
alone, so a result is used again only for arguments that are equal to the last bit. All that reads
or writes the scene runs every time.
"""

import hashlib
import pickle
from dataclasses import replace

from growth_addon.core import anatomy
from growth_addon.core.bind import binding

_analyse, _bind = anatomy.analyse, binding.bind
_MOST_VERTICES = 50_000  # larger plants are rare, and would fill the memory
_MOST_ANATOMIES = 32  # each takes about 10 MB


def _digest(*arguments):
    return hashlib.sha256(pickle.dumps(arguments)).digest()


class SharedPlants:
    def __init__(self):
        self._anatomies, self._bindings = {}, {}
        self._latest = None, None  # an anatomy, and the digest of what it was made from

    def analyse(self, mesh, hints):
        """In the place of `anatomy.analyse`."""
        if len(mesh.points) > _MOST_VERTICES:
            return _analyse(mesh, hints)
        key = _digest(mesh, replace(hints, support_distance=None))
        # A support is measured in the scene, and is not in the key. So no plant near one is shared.
        asked, stored = self._anatomies.get(key, ([], None))
        if stored and not any(map(hints.support_distance, asked)):
            self._latest = pickle.loads(stored), key
            self._keep(key, asked, stored)
            return self._latest[0]
        asked, answers = [], []

        def support_distance(static):
            asked.append(static.copy())
            answers.append(hints.support_distance(static))
            return answers[-1]

        found = _analyse(mesh, replace(hints, support_distance=support_distance))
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
        """In the place of `binding.bind`."""
        latest, source = self._latest
        if plant is not latest:
            return _bind(plant, *arguments)
        if (key := _digest(source, *arguments)) in self._bindings:
            return pickle.loads(self._bindings[key])
        self._bindings[key] = pickle.dumps(bound := _bind(plant, *arguments))
        return bound
