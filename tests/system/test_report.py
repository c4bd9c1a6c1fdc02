import os
import re
import shutil
from html.parser import HTMLParser
from pathlib import Path

import pytest
from support import FOUR_RANKS, as_json, run, toporank, write, write_edges


class Page(HTMLParser):
    def __init__(self, html):
        super().__init__()
        self.tags, self.attributes, self.text = [], set(), ""
        self.feed(html)

    def handle_starttag(self, tag, attributes):
        self.tags.append(tag)
        self.attributes |= {name for name, _ in attributes}

    def handle_data(self, data):
        self.text += data


def in_browser(path):
    """The page as Chromium has built it."""
    browser = shutil.which("chromium")
    if not browser:
        pytest.skip("chromium is not installed")
    flags = "--headless --disable-gpu --disable-quic --no-first-run --disable-sync"
    flags += " --disable-background-networking --disable-component-update --dump-dom"
    flags += " --no-sandbox" * (os.geteuid() == 0)
    offline = "--host-resolver-rules=MAP * ~NOTFOUND"
    profile = f"--user-data-dir={Path('profile').resolve()}"
    return Page(
        run(browser, *flags.split(), offline, profile, Path(path).resolve().as_uri()).stdout
    )


def test_a_grid_gets_all_pictures_and_its_launch_line_and_needs_no_network():
    flags = ("--hosts", "n[1-8]", "--format", "slurm", "--report", "r.html")
    advice = as_json("map", "--grid", "8x8x8", *flags)
    page = in_browser("r.html")
    assert page.tags.count("svg") == 6 and page.tags.count("rect") == 16
    assert advice["launch"] in page.text and advice["verdict"] in page.text
    assert not page.attributes & {"src", "href"} and "url(" not in Path("r.html").read_text()


def test_names_stay_text():
    graph = write("<img src=x onerror=alert(1)>{{.}}.mtx", FOUR_RANKS)
    host = "</title><script>alert('\"&')</script>"
    toporank("map", graph, "--hosts", f"{host},b", "--report", "r.html")
    page = in_browser("r.html")
    assert graph in page.text and host in page.text
    assert not {"script", "img"} & set(page.tags)


def test_stays_small_at_32768_ranks():
    count = 32768
    write_edges("g.csv", [(i % count, (i * i * 31 + i) % count, 1 + i) for i in range(2 * count)])
    for traffic in (("g.csv",), ("--grid", "32x32x32"), ("--grid", "128x256")):
        flags = ("--machine", "4096x1x8", "--baseline", "cyclic", "--report", "r.html")
        toporank("score", *traffic, *flags)
        html = Path("r.html").read_text()
        assert len(html.encode()) < 2_000_000 and not re.search(r"\bnan\b|\binf\b", html)
