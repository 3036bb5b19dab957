"""Every routine in the headers leads to a manual page that gives its true prototype."""

import re
from pathlib import Path

import pytest

from harness import BUILD, PREFIX, SOURCE, run, succeeded

MANUAL = PREFIX / "share/man"
PAGES = sorted((SOURCE / "docs/man").glob("*.[37]"))
PROTOTYPE = re.compile(r"([\w *]+?)(\w+) ?\(([^()]*)\)")
CONTEXT = "shmem_ctx_t ctx,"


def preprocess(*flags):
    return succeeded(run(["cc", "-E", "-P", *flags, PREFIX / "include/shmemx.h"])).stdout


def squeeze(code):
    return re.sub(r" ?([*(),]) ?", r"\1", " ".join(code.split()))


def render(page):
    return succeeded(run(["groff", "-man", "-Tascii", "-P-cbou", page])).stdout


def page_of(name, section=3):
    page = MANUAL / f"man{section}/{name}.{section}"
    assert page.exists(), f"{name} has no page: add it to the NAME section of one in docs/man"
    text = page.read_text()
    return MANUAL / text.split()[1] if text.startswith(".so ") else page


@pytest.fixture(scope="module")
def routines():
    """{name: prototype} for all but the profiling twins."""
    code = re.sub(r"__attribute__ ?\(\(\w+\)\)", "", preprocess())
    declared = [PROTOTYPE.match(squeeze(text)) for text in re.findall(r"extern ([^;]*);", code)]
    prototypes = {match[2]: match[0] for match in declared if match}
    ours = {name: text for name, text in prototypes.items() if "p" + name in prototypes}
    assert len(ours) >= 1788
    return ours


@pytest.fixture(scope="module")
def synopses():
    """{page's file name: (its prototypes, its text)}."""
    found = {}
    for page in PAGES:
        text = render(page)
        synopsis = re.search(r"^SYNOPSIS$(.*?)^DESCRIPTION$", text, re.M | re.S)[1]
        code = re.sub(r"#include .*", "", synopsis)
        found[page.name] = [squeeze(line) for line in code.split(";")[:-1]], squeeze(text)
    return found


def as_pattern(prototype):
    """TYPENAME, SIZE and TYPE stand for anything, but every TYPE for the same."""
    pattern = re.escape(prototype).replace("TYPENAME", "[a-z0-9]+").replace("SIZE", r"\d+")
    return pattern.replace("TYPE", r"(?P<type>[\w ]+)", 1).replace("TYPE", "(?P=type)")


def test_every_routine_is_in_its_pages_synopsis_and_nothing_else_is(routines, synopses):
    patterns = {line: as_pattern(line) for lines, _ in synopses.values() for line in lines}
    unused = set(patterns)
    for name, prototype in routines.items():
        lines, text = synopses[page_of(name).name]
        forms = [prototype]
        if "twin whose name starts with shmem_ctx_" in text:
            forms.append(prototype.replace(CONTEXT, "").replace("shmem_ctx_", "shmem_"))
        matches = {line for line in lines for form in forms if re.fullmatch(patterns[line], form)}
        assert matches, f"{page_of(name).name} lacks {prototype}"
        unused -= matches
    assert not unused


def test_a_generic_form_shares_the_page_of_its_typed_routines():
    generics = re.findall(r"#define shmem_(\w+)\(", preprocess("-std=c11", "-dM"))
    assert len(generics) > 60
    for generic in generics:
        page = page_of(f"shmem_{generic}")
        assert re.search(rf"shmem_(TYPENAME_)?{generic}\(", page.read_text())


@pytest.mark.parametrize(
    ("name", "page"),
    [
        ("shmem", "man7/shmem.7"),
        ("shmem_put", "man3/shmem_put.3"),
        ("shmem_long_put", "man3/shmem_put.3"),
        ("shmem_ctx_int_atomic_fetch_add_nbi", "man3/shmem_atomic_add.3"),
        ("shmem_broadcastmem", "man3/shmem_broadcast.3"),
        ("shmem_broadcast64", "man3/shmem_barrier.3"),
        ("_my_pe", "man3/start_pes.3"),
    ],
)
def test_man_finds_the_page(name, page):
    found = succeeded(run(["man", "-M", MANUAL, "-w", name])).stdout.strip()
    assert Path(found).samefile(MANUAL / page)


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_a_page_formats_cleanly_and_refers_to_pages_that_exist(page):
    assert succeeded(run(["groff", "-man", "-ww", "-z", "-Tutf8", page])).stderr == ""
    text = render(page)
    assert max(map(len, text.splitlines())) <= 80
    for name, section in re.findall(r"\b((?:shmem|start_pes)\w*)\(([37])\)", text):
        assert page_of(name, section).exists()


def test_uninstalling_removes_the_links_and_no_other_page(tmp_path):
    make = ["make", "-C", BUILD, f"DESTDIR={tmp_path}/a b"]
    succeeded(run([*make, "install-man3", "install-page-links"]))
    folder = next(tmp_path.rglob("shmem_long_put.3")).parent
    (folder / "shmem_other.3").touch()
    succeeded(run([*make, "uninstall-man3", "uninstall-page-links"]))
    assert [page.name for page in folder.iterdir()] == ["shmem_other.3"]
