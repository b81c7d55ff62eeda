"""The static page of overlays."""

from jinja2 import Environment, PackageLoader

from coseg.results import Results


def render_report(results: Results) -> bytes:
    """``report.html`` for an output folder."""
    pages = Environment(loader=PackageLoader("coseg.report", "."), autoescape=True)
    page = pages.get_template("report.html").render(results=results)
    return page.encode(errors="replace")
