"""Print pip constraints that hold each of the product's direct dependencies at its lower bound."""

import re
import tomllib
from pathlib import Path

project = tomllib.loads(Path("pyproject.toml").read_text(encoding="utf-8"))["project"]
for requirement in project["dependencies"] + project["optional-dependencies"]["semantic"]:
    if not (bound := re.match(r"([\w.-]+)(?:\[.*\])?>=([\d.]+)", requirement)):
        raise SystemExit(f"Give {requirement} a lower bound with >= in pyproject.toml.")
    print(f"{bound[1]}=={bound[2]}")
