"""The page in Chromium: search, sort, links, a phone's width, dark colours and print."""

import base64
import shutil
import subprocess

import networkx as nx
import numpy as np
import pandas as pd
import pytest
from selenium import webdriver
from selenium.webdriver.support.wait import WebDriverWait

import nullsig
from nullsig.report.page import render_page

pytestmark = [
    pytest.mark.slow,
    pytest.mark.skipif(not shutil.which("chromedriver"), reason="needs Chromium and its driver"),
]
NAMES = ["TP53", "TP53BP1", "butter", "butter milk", "whole milk", "<b>`x`</b>"]
A4_PIXELS = 718  # between the default margins


def baskets():
    rng = np.random.default_rng(1)
    cells = pd.DataFrame(
        rng.random((400, 40)) < 0.12, columns=[*(f"item {n}" for n in range(34)), *NAMES]
    )
    cells.loc[:40, ["TP53BP1", "butter milk", "<b>`x`</b>"]] = True
    cells.loc[50:90, ["butter", "whole milk"]] = True
    cells.loc[100:130, [*cells.columns[:13], "whole milk"]] = True
    return cells.drop(columns="TP53")


@pytest.fixture(scope="module")
def page(tmp_path_factory):
    folder, rng = tmp_path_factory.mktemp("page"), np.random.default_rng(2)
    records = pd.DataFrame(rng.integers(2, size=(200, 3)), columns=list("abc")).assign(
        d=lambda x: x.a & x.b
    )
    results = [
        nullsig.analyse(data, name=name, **{"samples": 99} | keys)
        for name, data, keys in [
            ("shop", baskets(), {"min_count": 12}),
            ("noise", rng.random((30, 8)) < 0.3, {}),
            ("few", rng.random((30, 8)) < 0.3, {"samples": 9}),
            ("cross", np.array([[60, 9, 20], [12, 50, 30]]), {"statistics": "chi2"}),
            ("arcs", nx.gn_graph(40, seed=1), {}),
            ("records", records.astype("category"), {}),
        ]
    ]
    folders = {each.data.name: each.write(folder) for each in results}
    html = render_page(
        [each.summary for each in results], folders, failures={"gone": "Set `format`."}
    )
    (folder / "page.html").write_text(html, "utf-8")
    return folder / "page.html"


@pytest.fixture(scope="module")
def chromium():
    options = webdriver.ChromeOptions()
    for flag in (
        "headless",
        "no-sandbox",
        "disable-dev-shm-usage",
        "disable-background-networking",
        "disable-features=BackForwardCache",
    ):
        options.add_argument(f"--{flag}")
    options.set_capability("goog:loggingPrefs", {"browser": "ALL"})
    options.ignore_local_proxy_environment_variables()
    with webdriver.Chrome(options, webdriver.ChromeService(shutil.which("chromedriver"))) as driver:
        yield driver


class Tab:
    def __init__(self, driver, page):
        self.driver, self.page, self.run = driver, page, driver.execute_script

    def open(self, width=1200, media="screen", scheme="light"):
        sizes = {"width": width, "height": 800, "deviceScaleFactor": 1, "mobile": False}
        self.driver.execute_cdp_cmd("Emulation.setDeviceMetricsOverride", sizes)
        features = [{"name": "prefers-color-scheme", "value": scheme}]
        self.driver.execute_cdp_cmd(
            "Emulation.setEmulatedMedia", {"media": media, "features": features}
        )
        self.driver.get("about:blank")
        self.driver.get(self.page.as_uri())
        return self

    def all(self, selector, within=None):
        return (within or self.driver).find_elements("css selector", selector)

    def wait(self, condition):
        return WebDriverWait(self.driver, 10).until(lambda _: condition())

    @property
    def itemsets(self):
        return self.all("#dataset-1-patterns .explorer")[-1]

    def shown(self):
        """The visible items of each visible itemset."""
        return self.run(
            "return [...arguments[0].querySelectorAll('tbody tr:not([hidden])')].map((row) =>"
            "[...row.querySelectorAll('.item')].filter((item) => item.checkVisibility())"
            ".map((item) => item.textContent))",
            self.itemsets,
        )

    def search(self, words):
        (box,) = self.all("input", self.itemsets)
        box.clear()
        box.send_keys(words)
        return self.shown()


@pytest.fixture
def tab(chromium, page):
    return Tab(chromium, page).open()


def test_a_search_finds_the_item_and_no_other(tab):
    everything = tab.shown()
    for name in ("butter milk", "butter", "<b>`x`</b>"):
        assert tab.search(name.upper()) == [row for row in everything if name in row]
    assert tab.search("butter milk")
    both = tab.search("TP53BP1, butter milk")
    assert both == [row for row in everything if {"TP53BP1", "butter milk"} <= set(row)]


def test_a_search_uncovers_an_item_behind_and_more(tab):
    n_visible, found = sum("whole milk" in row for row in tab.shown()), tab.search("whole milk")
    assert len(found) > n_visible
    assert all("whole milk" in row for row in found)


def test_a_search_for_nothing_gives_a_count_and_the_file(tab):
    assert tab.search("TP53") == []
    status = tab.all(".status", tab.itemsets)[0].text
    assert status.startswith("0 of the")
    assert "itemsets.tsv" in status


def test_box_and_table_agree_after_going_back(tab):
    everything, found = tab.shown(), tab.search("butter")
    tab.driver.get("about:blank")
    tab.driver.back()
    word = tab.all("input", tab.itemsets)[0].get_attribute("value")
    assert tab.wait(lambda: tab.shown() == (found if word else everything))


def test_sorting_orders_the_rows_and_shows_the_top(tab):
    (box,) = tab.all(".scroll", tab.itemsets)
    assert tab.run("arguments[0].scrollTop = 300; return arguments[0].scrollTop", box) > 0
    for descending in (False, True):
        tab.all("th", box)[1].click()
        counts = tab.run(
            "return [...arguments[0].querySelectorAll('.items + td')].map((c) => +c.textContent)",
            box,
        )
        assert counts == sorted(counts, reverse=descending) != counts[::-1]
        assert tab.run("return arguments[0].scrollTop", box) == 0


def test_the_overview_sorts_and_every_link_has_a_target(tab):
    tab.all(".overview th")[0].click()
    names = [link.text for link in tab.all(".overview a")]
    assert names == ["arcs", "cross", "few", "noise", "records", "shop"]
    lost = (
        "return [...document.links].filter((a) => !document.getElementById(a.hash.slice(1))).length"
    )
    assert tab.run(lost) == 0
    assert not any(each.get_attribute("open") for each in tab.all("details"))
    tab.all("[href='#dataset-1-diagnostics']")[0].click()
    assert tab.wait(lambda: tab.all("#dataset-1-diagnostics details[open]"))


def test_every_kind_of_verdict_has_its_own_box_and_no_raw_markup(tab):
    kinds = ("found", "explained", "undecided", "qualified", "failed")
    colours = {
        tab.all(f".verdict.{kind}")[0].value_of_css_property("border-left-color") for kind in kinds
    }
    assert len(colours) == len(kinds)
    assert tab.all(".verdict.undecided code")[0].text == "samples"
    text = tab.run("return document.body.textContent").partition("const plain")[0]
    assert "<code>" not in text
    assert "`" not in text.replace("<b>`x`</b>", "")
    assert "<b>`x`</b>" in tab.all(".verdict.found")[0].text


def test_the_page_asks_for_nothing_and_logs_no_error(tab):
    assert tab.run("return performance.getEntriesByType('resource').length") == 0
    assert tab.driver.get_log("browser") == []
    assert tab.run("return [...document.images].every((image) => image.naturalWidth > 0)")


def test_a_phone_scrolls_tables_and_not_the_page(tab):
    tab.open(width=390).run(
        "for (const each of document.querySelectorAll('details')) each.open = true"
    )
    assert tab.run("return document.documentElement.scrollWidth") <= 390
    assert tab.run("return Math.min(...[...document.images].map((image) => image.width))") >= 800
    box = tab.wait(lambda: tab.all("#dataset-1-statistics .scrolls"))[0]
    assert tab.run("arguments[0].scrollLeft = 200; return arguments[0].scrollLeft", box) > 100
    assert tab.all("td", box)[0].rect["x"] == pytest.approx(box.rect["x"], abs=1)


def test_dark_colours_are_for_the_screen_alone(tab):
    def brightness(**how):
        colour = tab.open(**how).all("body")[0].value_of_css_property("background-color")
        return int(colour.partition("(")[2].split(",")[0])

    assert brightness(scheme="dark") < 50 < brightness() == brightness(scheme="dark", media="print")


def test_print_keeps_every_column_and_few_itemsets(tab, tmp_path):
    tab.open(width=A4_PIXELS, media="print")
    boxes = [each.rect for each in tab.all("table, img") if each.is_displayed()]
    assert max(box["x"] + box["width"] for box in boxes) <= A4_PIXELS
    assert tab.all("tr.flagged")[0].value_of_css_property("print-color-adjust") == "exact"
    assert sum(row.is_displayed() for row in tab.all("tbody tr", tab.itemsets)[:40]) == 25
    pdf = tab.driver.execute_cdp_cmd("Page.printToPDF", {"paperWidth": 8.27, "paperHeight": 11.7})
    (tmp_path / "page.pdf").write_bytes(base64.b64decode(pdf["data"]))
    text = subprocess.check_output(["pdftotext", tmp_path / "page.pdf", "-"], text=True)
    assert text.count("Verdict") >= 6
    assert text.count("\f") < 30
