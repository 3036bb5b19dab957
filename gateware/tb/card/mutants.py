"""Joins the card's RTL into one file in which every rule of ordering_rules.toml is removable.

One model then serves for all: STRATA_WITHOUT=N in its environment takes the Nth rule out.
"""

import sys
import tomllib
from pathlib import Path
from typing import NamedTuple


class Rule(NamedTuple):
    test: str
    file: str
    right: str
    wrong: str
    after: str = ""


TABLE = Path(__file__).with_name("ordering_rules.toml")
RULES = {name: Rule(**fields) for name, fields in tomllib.loads(TABLE.read_text()).items()}
SWITCH = """package nic_mutants_pkg;
  int without = $c32("std::atoi(std::getenv(\\"STRATA_WITHOUT\\"))");
endpackage
"""


def refuse(cause: str) -> None:
    sys.exit(f"mutants.py: {cause}; bring {TABLE.name} up to date")


def with_removable_rules(name: str, text: str) -> str:
    changes: dict[tuple[int, int], str] = {}
    for number, rule in enumerate(RULES.values(), 1):
        if rule.file == name:
            if text.count(rule.after + rule.right) != 1:
                refuse(f"'{rule.after}{rule.right}' is not once in {name}")
            start = text.index(rule.after + rule.right) + len(rule.after)
            span = (start, start + len(rule.right))
            otherwise = changes.get(span, f"({rule.right})")
            changes[span] = f"(nic_mutants_pkg::without == {number} ? ({rule.wrong}) : {otherwise})"
    result, done = "", 0
    for (start, end), change in sorted(changes.items()):
        if start < done:
            refuse(f"'{text[start:end]}' overlaps another rule in {name}")
        result, done = result + text[done:start] + change, end
    return result + text[done:]


def main() -> None:
    result, *sources = map(Path, sys.argv[1:])
    if missing := {rule.file for rule in RULES.values()} - {source.name for source in sources}:
        refuse(f"there is no {min(missing)}")
    texts = [with_removable_rules(source.name, source.read_text()) for source in sources]
    result.write_text(SWITCH + "".join(texts))


if __name__ == "__main__":
    main()
