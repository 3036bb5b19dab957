"""The manual's links lead somewhere, it names every setting, and its first program works."""

import re

import pytest

from harness import OSHCC, SOURCE, oshrun, run, succeeded

README = SOURCE / "README.md"
PAGES = [README, *sorted((SOURCE / "docs").glob("*.md"))]


def prose(page):
    return re.sub(r"^```.*?^```$", "", page.read_text(), flags=re.M | re.S)


def links(page):
    """(file, anchor) for each link that stays in the project."""
    for target in re.findall(r"\]\(([^)]*)\)", re.sub(r"`[^`\n]*`", "", prose(page))):
        if "://" not in target:
            path, _, anchor = target.partition("#")
            yield (page.parent / path).resolve() if path else page, anchor


def anchors(page):
    """As GitHub makes them from the headings."""
    headings = re.findall(r"^#+ (.*)$", prose(page), re.M)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_to_files_and_headings_that_exist(page):
    broken = [
        f"{file}#{anchor}"
        for file, anchor in links(page)
        if not file.exists() or (anchor and anchor not in anchors(file))
    ]
    assert broken == []


def test_the_readme_leads_to_every_page():
    linked = {file for file, _ in links(README)}
    assert [page.name for page in PAGES[1:] if page not in linked] == []


@pytest.mark.parametrize("page", ["docs/running.md", "docs/man/shmem.7"])
def test_a_list_of_settings_has_them_all(page):
    table = (SOURCE / "src/base/settings.c").read_text()
    stems = re.findall(r'^ +\{"([A-Z_]+)", [A-Z]+,', table, re.M)
    assert len(stems) > 20
    named = re.findall(r"SHMEM_([A-Z_]+)", (SOURCE / page).read_text())
    assert [stem for stem in stems if stem not in named] == []


def test_the_readmes_program_passes_checked_mode_in_silence(tmp_path):
    code = re.search(r"^```c\n(.*?)^```$", README.read_text(), re.M | re.S)[1]
    (tmp_path / "ring.c").write_text(code)
    succeeded(run([OSHCC, "-Wall", "-Werror", "ring.c", "-o", "ring"], cwd=tmp_path))
    result = succeeded(oshrun(2, "--check", tmp_path / "ring"))
    assert sorted(result.stdout.splitlines()) == ["PE 0 heard from PE 1", "PE 1 heard from PE 0"]
    assert result.stderr == ""
