"""Writes the installed API's schema to openapi.json, from which the app's types are generated."""

import json
from contextlib import closing
from os import environ
from pathlib import Path
from tempfile import TemporaryDirectory

from citewell_api.app import API_PREFIX, create_app
from citewell_core.installation import Installation

# An installation of its own, so that no real data is opened or migrated.
for name in [name for name in environ if name.startswith("CITEWELL_")]:
    del environ[name]
with TemporaryDirectory() as home:
    environ["CITEWELL_HOME"] = home
    with closing(Installation.open()) as installation:
        schema = create_app(installation).openapi()

schema["paths"] = {path.removeprefix(API_PREFIX): item for path, item in schema["paths"].items()}
Path(__file__).with_name("openapi.json").write_text(json.dumps(schema, indent=1))
