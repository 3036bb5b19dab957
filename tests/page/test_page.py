"""The profile's page in Chromium."""

import json
import re
import time

import pytest
from selenium.webdriver.common.action_chains import ActionChains
from selenium.webdriver.common.keys import Keys

from harness import oshrun
from page.browser import Browser
from pools.pool import Pool
from system.profiling import (
    ODD_ARGUMENTS,
    ODD_LINE,
    ODD_VARIABLE,
    check_known_traffic,
    known_messages,
    line,
    profiled,
    read,
)

PAGE = "shmem-profile.html"
# In the last, two PEs share each row of the map, but for the odd one at the end.
SIZES = (4, 64, 129)


@pytest.fixture(scope="module")
def chromium():
    started = Browser()
    yield started
    started.driver.quit()


@pytest.fixture
def browser(chromium):
    yield chromium
    assert chromium.complaints() == []


@pytest.fixture(scope="module")
def pages(program, tmp_path_factory):
    """The page of the known traffic, by the number of PEs."""
    folders = {pes: tmp_path_factory.mktemp("page") for pes in SIZES}
    for pes, folder in folders.items():
        profiled(folder, pes, program("profile_traffic.c"), timeout=600)
    return {pes: folder / PAGE for pes, folder in folders.items()}


def between(pes, origin, target, flow):
    """The operations and bytes that the model has for a pair of PEs."""
    pair = [
        m for m in known_messages(pes) if (m.origin, m.target, m.flow) == (origin, target, flow)
    ]
    return len(pair), sum(message.size for message in pair)


@pytest.mark.parametrize("pes", SIZES[1:])
def test_a_large_job_has_exact_counts(pages, pes):
    profile = read(pages[pes].parent)
    assert len(profile["map"]["put"]["bytes"]) == {64: 64, 129: 65}[pes]
    check_known_traffic(profile, [0] * pes)


@pytest.mark.parametrize("pes", SIZES)
def test_every_section_has_its_figures(browser, pages, pes):
    browser.open(pages[pes])
    assert browser.driver.title == f"profile_traffic: profile of {pes} PEs"
    assert not re.search(r"NaN|undefined|Infinity|null|\[object", browser.text("main"))
    assert not re.search("NaN|undefined", browser.ask("document.querySelector('main').innerHTML"))
    assert len(browser.texts("#pe-time .column")) == {129: 65}.get(pes, pes)
    assert "shmem_barrier_all" in {row["Routine"] for row in browser.rows("#skews")}
    (hot,) = (row for row in browser.rows("#sites") if row["Peak size"] == "256 B")
    assert line("profile_traffic.c", "hot") in hot["Line or variable"]
    assert (hot["Per byte"], hot["Mainly"]) == ("39.1", "Gets")
    assert hot["Operations"] == f"{50 * pes:,}"
    assert [row["Size"] for row in browser.rows("#space-table")][1:] == ["4 GiB", "1 MiB"]
    assert browser.texts("#size-chart .legend li") == ["Puts", "Gets", "Atomics", "Collectives"]


def test_the_page_loads_nothing_and_needs_no_other_file(browser, pages, tmp_path):
    alone = tmp_path / "alone.html"
    alone.write_bytes(pages[4].read_bytes())
    browser.open(alone)
    assert browser.ask("performance.getEntriesByType('resource')") == []
    assert re.findall(r"https?://[^\"\s]*", alone.read_text()) == ["http://www.w3.org/2000/svg"]

    saving = {"behavior": "allow", "downloadPath": str(tmp_path)}
    browser.driver.execute_cdp_cmd("Browser.setDownloadBehavior", saving)
    browser.press(Keys.ENTER, on="#download")
    saved, deadline = tmp_path / "shmem-profile.json", time.monotonic() + 60
    while not (saved.exists() and saved.stat().st_size) and time.monotonic() < deadline:
        time.sleep(0.1)
    assert json.loads(saved.read_text()) == read(pages[4].parent)


def test_the_map_shows_what_is_chosen(browser, pages):
    browser.open(pages[4])
    figures = "#map .on-low, #map .on-high"
    assert len(browser.texts(figures)) == 12
    browser.press(Keys.RIGHT, on="#traffic input[value=all]")
    pairs = [(origin, target) for origin in range(4) for target in range(4)]
    puts = {pair: between(4, *pair, "put") for pair in pairs}
    assert browser.texts(figures) == [f"{puts[a, b][1]} B" for a, b in pairs if a != b]
    browser.press(Keys.TAB, Keys.RIGHT, Keys.TAB, Keys.TAB, Keys.SPACE)
    assert browser.texts(figures) == [str(puts[pair][0]) for pair in pairs]


def test_the_busiest_cells_are_drawn_where_they_belong(browser, pages):
    browser.open(pages[64])
    browser.press(Keys.RIGHT, Keys.RIGHT, on="#traffic input[value=all]")
    hottest = """[...Array(64 * 64).keys()].filter(cell =>
        document.querySelector('#map [data-level="9"]').isPointInFill(new DOMPoint(
            (cell % 64 + 0.5) * MAP.size / 64, (Math.floor(cell / 64) + 0.5) * MAP.size / 64)))"""
    assert browser.ask(hottest) == [64 * pe + (pe + 1) % 64 for pe in range(64)]


def test_keys_and_pointer_read_the_map(browser, pages):
    browser.open(pages[64])
    browser.press(*[Keys.UP, Keys.LEFT] * 8, on="#map svg", holding=Keys.SHIFT)
    browser.press(Keys.DOWN, Keys.DOWN, Keys.RIGHT)
    assert browser.text("#map-readout strong") == "PE 2 to PE 1"
    assert between(64, 2, 1, "put") == (3, 48)
    assert browser.texts("#map-readout dd")[:2] == ["3 operations", "48 B"]

    browser.open(pages[4])
    ActionChains(browser.driver).move_to_element(
        browser.element("#map text:nth-last-of-type(1)")
    ).perform()
    assert browser.text("#map-readout strong") == "PE 3 to PE 2"

    browser.open(pages[129])
    browser.press(*[Keys.DOWN, Keys.LEFT] * 9, on="#map svg", holding=Keys.SHIFT)
    assert browser.text("#map-readout strong") == "PE 128 to PEs 0\u20131"


def test_keys_read_the_charts(browser, pages):
    browser.open(pages[64])
    browser.press(Keys.END, Keys.LEFT, on="#pe-time .columns")
    assert browser.text("#pe-time .readout").startswith("PE 62, ")
    browser.press(Keys.HOME, Keys.RIGHT, on="#size-chart .columns")
    assert browser.text("#size-chart .readout") == f"Over 2 B, up to 4 B: Atomics {4 * 64}"


def test_tables_sort_and_grow(browser, pages):
    browser.open(pages[4])
    routines = read(pages[4].parent)["routines"]
    assert [row["Routine"] for row in browser.rows("#routines")] == [
        row["routine"] for row in routines[:12]
    ]
    browser.press(Keys.ENTER, on="#routines .more")
    assert len(browser.rows("#routines")) == len(routines)
    browser.press(Keys.ENTER, on="#routines th:nth-child(2) button")
    first = browser.rows("#routines")[0]
    assert (first["Routine"], first["Calls"]) == ("shmem_getmem_nbi", "200")
    assert browser.text("#routines [aria-sort=descending]") == "Calls"
    browser.press(Keys.ENTER)
    assert browser.rows("#routines")[-1] == first

    browser.press(Keys.RIGHT, on="#time input[value=routines]")
    browser.press(Keys.ENTER, on="#routines .more")
    lines = {row["Routine"]: row["Called from"] for row in browser.rows("#routines")}
    assert lines["shmem_long_put"] == line("profile_traffic.c", "puts")


def test_the_slider_fills_the_fast_tier_with_the_hottest(browser, pages):
    def fast():
        return [row["Peak size"] for row in browser.rows("#sites") if row["Tier"] == "fast"]

    browser.open(pages[4])
    assert fast() == ["256 B"]
    browser.press(Keys.LEFT, on="#tier input")
    assert fast() == ["4 B", "8 B"]
    browser.press(Keys.RIGHT, Keys.RIGHT)
    assert fast() == ["256 B", "4 B", "8 B"]
    assert browser.text("#tier output").startswith("512 B holds 3 allocations (268 B), with ")


def test_tab_reaches_every_control_and_shows_where_it_is(browser, pages):
    browser.open(pages[4])
    controls = "a, button, input:not([type=radio]), input:checked, [tabindex]"
    focus = """[[...document.querySelectorAll(arguments[0])].indexOf(document.activeElement),
                getComputedStyle(document.activeElement).outlineStyle]"""
    for index in range(len(browser.texts(controls))):
        browser.press(Keys.TAB)
        assert browser.ask(focus, controls) == [index, "solid"]
    tree = browser.driver.execute_cdp_cmd("Accessibility.getFullAXTree", {})["nodes"]
    roles = ("button", "link", "radio", "checkbox", "slider", "application", "table")
    named = [node["name"]["value"] for node in tree if node.get("role", {}).get("value") in roles]
    assert len(named) > 50 and all(named)


def luminance(colour):
    channels = [int(value) / 255 for value in re.findall(r"\d+", colour)[:3]]
    linear = [c / 12.92 if c <= 0.04045 else ((c + 0.055) / 1.055) ** 2.4 for c in channels]
    return sum(weight * c for weight, c in zip((0.2126, 0.7152, 0.0722), linear, strict=True))


def contrast(*colours):
    low, high = sorted(map(luminance, colours))
    return (high + 0.05) / (low + 0.05)


COLOUR_PAIRS = """[...document.querySelectorAll('header *, nav *, main :not(svg *), footer')]
    .filter(node => [...node.childNodes].some(child => child.nodeValue?.trim()))
    .map(node => {
        let behind = node;
        while (getComputedStyle(behind).backgroundColor === 'rgba(0, 0, 0, 0)')
            behind = behind.parentElement;
        return [getComputedStyle(node).color, getComputedStyle(behind).backgroundColor];
    }).concat([...document.querySelectorAll('.ramp i')].map((level, index) => [
        getComputedStyle(document.querySelector(index < 5 ? '.on-low' : '.on-high')).fill,
        getComputedStyle(level).backgroundColor]))"""


@pytest.mark.parametrize("theme", ["light", "dark"])
def test_both_themes_are_legible(browser, pages, theme):
    def is_dark():
        return luminance(browser.ask("getComputedStyle(document.body).backgroundColor")) < 0.1

    browser.open(pages[4], theme=theme)
    assert is_dark() == (theme == "dark")
    pairs = {tuple(pair) for pair in browser.ask(COLOUR_PAIRS)}
    assert len(pairs) > 12
    assert [pair for pair in pairs if contrast(*pair) < 4.5] == []
    browser.press(Keys.ENTER, on="#theme")
    assert is_dark() != (theme == "dark")


OVERLAPS = """[...document.querySelectorAll('#map, .columns')].flatMap(chart => {
    const boxes = [...chart.querySelectorAll('text, .column > span')].map(label => {
        const range = document.createRange();
        range.selectNodeContents(label);
        return [label.textContent, range.getBoundingClientRect()];
    }).filter(([text]) => text);
    return boxes.flatMap(([text, a], i) => boxes.slice(0, i).filter(([, b]) =>
        a.left < b.right && b.left < a.right && a.top < b.bottom && b.top < a.bottom)
        .map(([other]) => [text, other]));
})"""
SPILL = "document.documentElement.scrollWidth - document.documentElement.clientWidth"


@pytest.mark.parametrize("width", [400, 1280])
@pytest.mark.parametrize("pes", SIZES)
def test_nothing_overlaps_or_leaves_the_window(browser, pages, pes, width):
    browser.open(pages[pes], width)
    assert browser.ask(SPILL) == 0
    assert browser.ask(OVERLAPS) == []


def test_names_stay_text(browser, program, tmp_path):
    pool = Pool.create(tmp_path / "pool", "8M")
    space = "<b>bold</b>"
    command = (program("profile_names.c"), *ODD_ARGUMENTS, "long" * 500, space)
    profiled(tmp_path, 2, *command, env={"SHMEM_FAM_POOL": str(pool.path)})
    browser.open(tmp_path / PAGE)
    assert {row["Line or variable"] for row in browser.rows("#sites")} == {ODD_LINE, ODD_VARIABLE}
    assert space in browser.texts("#space-table .code")
    assert all(argument in browser.text("#command") for argument in ODD_ARGUMENTS.values())
    assert (len(browser.texts("script")), browser.texts("img, b")) == (2, [])
    assert browser.ask(SPILL) == 0


def test_a_job_that_was_cut_short_says_so(browser, program, tmp_path):
    oshrun(2, "--profile", program("profile_cases.c"), "global_exit", cwd=tmp_path)
    browser.open(tmp_path / PAGE)
    assert browser.text("#notices").startswith("PE 1 called shmem_global_exit(7).")


def test_a_job_that_did_nothing_has_a_page(browser, program, tmp_path):
    profiled(tmp_path, 1, program("profile_cases.c"), "idle")
    browser.open(tmp_path / PAGE)
    assert len(browser.texts(".empty")) == 5
    assert not re.search("NaN|undefined", browser.ask("document.querySelector('main').innerHTML"))
    assert "NaN" not in browser.text("#tiles")
