"""The layers of docs/architecture.md, held against the sources' #include lines."""

import re
from pathlib import PurePosixPath

import pytest

from harness import SOURCE

PUBLIC = "include"
BASE = {"src/base"}
MEMORY = BASE | {"spaces", "spaces/pool"}
NODE = MEMORY | {"src/hangs", "transports", "transports/shm"}
CORE = NODE | {"src/core", PUBLIC}
COLLECTIVES = CORE | {"src/collectives"}
CARD = {"transports/fpga", "transports/fpga/simulated", "gateware/abi"}

# What each folder may include, besides its own headers.
MAY_INCLUDE = {
    "src/api": COLLECTIVES | {"src/check", "src/profile"},
    "src/check": COLLECTIVES,
    "src/profile": COLLECTIVES,
    "src/collectives": CORE,
    "src/core": CORE,
    "transports": NODE,
    "transports/shm": NODE,
    "transports/relay": NODE,
    "transports/fpga": NODE | CARD | {"gateware/driver"},
    "transports/fpga/simulated": NODE | CARD,
    # A plug-in is a library of its own.
    "transports/ucx": BASE | {"transports"},
    "transports/ofi": BASE | {"transports"},
    "spaces": MEMORY | {PUBLIC},
    "spaces/pool": MEMORY,
    "src/hangs": BASE,
    "src/base": set(),
    "src/tools/common": BASE,
    "src/tools/oshcc": BASE | {"src/tools/common"},
    "src/tools/oshrun": BASE | {"src/tools/common", "src/hangs"},
    "src/tools/oshinfo": CORE | {"src/tools/common", "src/tools/oshcc", "src/tools/oshrun"},
    "src/tools/oshpool": MEMORY | {"src/tools/common"},
    "src/tools/oshnic": BASE | CARD | {"src/tools/common"},
}
# The one table of transports.
ALSO = {"transports/catalog.c": {"transports/fpga", "transports/relay"}}

FILES = sorted(
    PurePosixPath(path.relative_to(SOURCE))
    for top in ("src", "spaces", "transports")
    for path in (SOURCE / top).rglob("*.[ch]")
)


def layer_of(header, includer):
    """The folder in which the compiler finds a header, or None if it is not the project's."""
    if (SOURCE / PUBLIC / header).is_file():
        return PUBLIC
    for root in (includer.parent, "src", ""):
        path = SOURCE / root / header
        if path.is_file():
            return str(path.resolve().parent.relative_to(SOURCE))
    return None


def test_every_folder_has_a_place_in_the_layers():
    assert {str(file.parent) for file in FILES} == set(MAY_INCLUDE)


@pytest.mark.parametrize("folder", MAY_INCLUDE)
def test_includes_run_downwards(folder):
    faults = []
    for file in (file for file in FILES if str(file.parent) == folder):
        allowed = MAY_INCLUDE[folder] | ALSO.get(str(file), set()) | {folder, None}
        headers = re.findall(r'^\s*#\s*include\s*["<](.+?)[">]', (SOURCE / file).read_text(), re.M)
        faults += [
            f"{file} includes {header}"
            for header in headers
            if header != "config.h" and layer_of(header, file) not in allowed
        ]
    assert not faults, "\n".join(faults)
