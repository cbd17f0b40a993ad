"""A page as one HTML document. Jinja escapes every text, and none enters a script."""

import base64
import hashlib
import json

from jinja2 import Environment, PackageLoader, StrictUndefined
from markupsafe import Markup

from lprbench.report.cells import printable
from lprbench.report.error_wording import GAP
from lprbench.report.page.blocks import Chart, Page
from lprbench.report.page.drawing import render


def to_html(page: Page) -> str:
    loader = PackageLoader(__package__)
    environment = Environment(
        loader=loader,
        autoescape=True,
        undefined=StrictUndefined,
        finalize=_printable,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    style, script = (loader.get_source(environment, f"page.{kind}")[0] for kind in ("css", "js"))
    environment.globals["GAP"] = GAP
    environment.filters |= {
        "kind": lambda block: type(block).__name__,
        "base64": _base64,
        "drawn": _drawn,
    }
    return environment.get_template("page.html").render(
        page=page,
        style=Markup(style),
        script=Markup(script),
        script_hash=Markup(_base64(hashlib.sha256(script.encode()).digest())),
    )


def _drawn(chart: Chart) -> tuple[bytes, str]:
    """The SVG goes in as an image, in which nothing runs and whose styles stay its own."""
    images, spots = render(chart, ["svg"])
    shown = [(x, y, list(map(_printable, lines))) for x, y, lines in spots]
    return images["svg"], json.dumps(shown, ensure_ascii=False, separators=(",", ":"))


def _printable(value: object) -> object:
    is_users_text = isinstance(value, str) and not isinstance(value, Markup)
    return printable(str(value)) if is_users_text and not str(value).isprintable() else value


def _base64(content: bytes) -> str:
    return base64.b64encode(content).decode()
