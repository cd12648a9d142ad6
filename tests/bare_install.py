"""Runs a saved pipeline where only its wheel's requirements can be imported."""

import json
import subprocess
import sys
from functools import cache
from importlib.metadata import packages_distributions, requires

import spacy
from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

from gistline.ship.requirements import requirements

TEXTS = ["The pizza wasn't good: see www.example.com", "很好 สวัสดี"]
_RUN = """
import json, sys
folder, hidden, texts = json.load(sys.stdin)
sys.modules.update(dict.fromkeys(set(hidden) - set(sys.modules)))
import catalogue, gistline

# A library that is not installed has no entry points either.
catalogue.Registry._get_entry_points = lambda self, find=catalogue.Registry._get_entry_points: [
    point for point in find(self) if point.module.split(".")[0] not in hidden
]
import spacy

model = gistline.load(folder)
model.warm_up()
rows = gistline.predict(model, texts * 20).rows()[: len(texts)]
print(json.dumps([rows, [doc._.topic for doc in spacy.load(folder).pipe(texts)]]))
"""
_modules = cache(packages_distributions)


def _with_dependencies(lines, found):
    for entry in map(Requirement, lines):
        name = canonicalize_name(entry.name)
        if name not in found and (not entry.marker or entry.marker.evaluate({"extra": ""})):
            found.add(name)
            _with_dependencies(requires(name) or (), found)
    return found


def rows_in_a_bare_install(folder):
    allowed = _with_dependencies(requirements(spacy.load(folder)), {"gistline"})
    hidden = [
        module
        for module, owners in _modules().items()
        if allowed.isdisjoint(map(canonicalize_name, owners))
    ]
    assert {"pyarrow", "matplotlib", "sklearn"} <= set(hidden)
    given = json.dumps([str(folder), hidden, TEXTS])
    done = subprocess.run([sys.executable, "-c", _RUN], input=given, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    rows, topics = json.loads(done.stdout)
    assert topics == [row.get("topic") for row in rows]
    return rows
