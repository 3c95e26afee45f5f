"""Puts a page together. Data goes in as JSON and scripts show it as text, so no template has to escape it."""

import base64
import hashlib
from collections.abc import Collection, Mapping
from pathlib import Path

from pydantic_core import to_json

RESULTS, JETPACK, OPERATORS = "index.html", "jetpack.html", "operators.html"

OPENING = '<!doctype html>\n<html lang="en" data-generator="trtmatrix"'
COPY_OPENING = f"{OPENING} data-copy"
"""Opens the pages of a folder whose results are copies, which the next report may replace."""

_ASSETS = Path(__file__).with_name("assets")
_PAGES = {
    RESULTS: ("Results", ("results-details.js", "results.js")),
    JETPACK: ("JetPack", ("jetpack.js",)),
    OPERATORS: ("Operators", ("operators.js",)),
}


def assemble(name: str, data: Mapping[str, object], beside: Collection[str], *, copy: bool = False) -> str:
    """`beside` names the files next to the page. Each entry of `data` is parsed only when it is needed."""
    title, own = _PAGES[name]
    style = _asset("site.css")
    script = "".join(map(_asset, ("elements.js", "address.js", "grid.js", "browse.js", *own)))
    policy = (
        f"default-src 'none'; script-src {_hash(script)}; style-src {_hash(style)}; img-src data:; "
        "base-uri 'none'; form-action 'none'; require-trusted-types-for 'script'"
    )
    links = (
        f'<a href="{file}"{" aria-current=page" * (file == name)}>{label}</a>'
        for file, (label, _) in _PAGES.items()
        if file == name or file in beside
    )
    return _asset("page.html").format(
        opening=COPY_OPENING if copy else OPENING,
        policy=policy,
        title=title,
        style=style,
        links="".join(links),
        data="\n".join(_block(key, value) for key, value in {**data, "beside": sorted(beside)}.items()),
        script=script,
    )


def _block(key: str, value: object) -> str:
    # With no "<", nothing in the data can end the element or open a comment.
    text = to_json(value, inf_nan_mode="null").decode().replace("<", r"\u003c")
    return f'<script type="application/json" id="data-{key}">{text}</script>'


def _asset(name: str) -> str:
    return (_ASSETS / name).read_text("utf-8")


def _hash(text: str) -> str:
    return f"'sha256-{base64.b64encode(hashlib.sha256(text.encode()).digest()).decode()}'"
