#!/usr/bin/python3
"""Gives what `weft schema` prints to a validator that knows nothing of Weft. Usage: schema_test.py WEFT"""

import json
import subprocess
import sys
import tomllib
import unittest
from pathlib import Path

from jsonschema import Draft7Validator

ROOT = Path(__file__).parents[2]
SCHEMA = json.loads(subprocess.run([sys.argv[1], "schema"], check=True, capture_output=True).stdout)


class Schema(unittest.TestCase):
    def test_it_is_a_schema(self):
        Draft7Validator.check_schema(SCHEMA)

    def test_it_takes_every_scene(self):
        scenes = [*ROOT.glob("examples/**/*.toml"), *ROOT.glob("tests/formats/*/*.toml")]
        self.assertGreater(len(scenes), 16)
        for scene in scenes:
            with self.subTest(scene.name):
                Draft7Validator(SCHEMA).validate(tomllib.loads(scene.read_text()))

    def test_it_refuses_mistakes(self):
        for name, right, wrong in [
            ("fields", "cell =", "cel ="),
            ("fields", '"1 ns" }', '"20 mm" }'),
            ("fields", '"wire"', '"wyre"'),
            ("fields", ', radius = "1 mm" }', " }"),
            ("fields", "index = 1.5", "index = 1.5, permittivity = 2"),
            ("fields", "index = 1.5", "index = -1.5"),
            ("fields", "z_max = 5", "z_max = 0"),
            ("fields", '"ricker", wavelength', '"ricker", width'),
            ("motion", "format = 1", "format = 2"),
            ("motion", "[30, 0, 0]", "[30, 0]"),
            ("motion", '"minimum"', '"least"'),
            ("motion", "tag = 7", "tag = 7.5"),
            ("motion", "burst = 20", "burst = 20, rate = 1"),
        ]:
            text = (ROOT / f"tests/formats/every_type/{name}.toml").read_text()
            with self.subTest(wrong):
                self.assertFalse(Draft7Validator(SCHEMA).is_valid(tomllib.loads(text.replace(right, wrong, 1))))

    def test_it_takes_units_in_any_spelling(self):
        for unit, is_right in [("N/mm2", True), ("N·mm⁻²", True), ("kg/(m s2)", True), ("bar", True), ("mm", False)]:
            body = {"shape": {"type": "sphere", "radius": 1}, "youngs_modulus": f"2 {unit}"}
            scene = {"format": 1, "run": {"duration": 1}, "soft_bodies": [body]}
            with self.subTest(unit):
                self.assertEqual(Draft7Validator(SCHEMA).is_valid(scene), is_right)

    def test_it_names_the_place_of_a_mistake(self):
        text = (ROOT / "tests/formats/every_type/fields.toml").read_text().replace("radius =", "radios =", 1)
        errors = list(Draft7Validator(SCHEMA).iter_errors(tomllib.loads(text)))
        self.assertEqual({tuple(error.absolute_path) for error in errors}, {("fdtd", "shapes", 3)})
        self.assertTrue(any("'radios' was unexpected" in error.message for error in errors))


unittest.main(argv=sys.argv[:1])
