"""Other programs' ways to rewrite JSON, and checksums by the recipe in the docs."""

import hashlib
import json
import re
import shutil
import subprocess
from decimal import Decimal

import pytest

_TOKEN = re.compile(r'"(?:[^"\\]|\\.)*"|(-?\d[\d.eE+-]*)')
_NODE = "console.log(JSON.stringify(JSON.parse(fs.readFileSync(0, 'utf8'))))"


def _respell(text, spell):
    """Reverse the keys, and pass each number through a double."""
    document = json.loads(text, object_pairs_hook=lambda pairs: dict(pairs[::-1]))
    return _TOKEN.sub(
        lambda token: spell(float(token[1])) if token[1] else token[0],
        json.dumps(document, indent=1),
    )


def as_javascript(text):
    def spell(number):
        digits = Decimal(repr(number + 0.0)).normalize()
        return f"{digits:f}" if 1e-6 <= abs(number) < 1e21 else f"{digits:g}"

    return _respell(text, spell)


def as_floats(text):
    return _respell(text, repr)


def _program(*command):
    def rewrite(text):
        run = subprocess.run(
            command, input=text, capture_output=True, encoding="utf-8", check=True
        )
        return run.stdout

    absent = not shutil.which(command[0])
    needs = pytest.mark.skipif(absent, reason=f"{command[0]} is not installed")
    return pytest.param(rewrite, id=command[0], marks=needs)


REWRITERS = [
    as_javascript,
    as_floats,
    _program("jq", "."),
    _program("node", "-e", _NODE),
]


def signed(document):
    """Return the text of a changed document, with a checksum that fits it."""

    def respelled(text):
        number = float(text)
        return int(number) if number % 1 == 0 and abs(number) < 2**53 else number

    rest = hashed = {key: value for key, value in document.items() if key != "checksum"}
    if rest["version"] > 1:
        hashed = json.loads(
            json.dumps(rest), parse_int=respelled, parse_float=respelled
        )
    text = json.dumps(hashed, sort_keys=True, separators=(",", ":"))
    return json.dumps(rest | {"checksum": hashlib.sha256(text.encode()).hexdigest()})
