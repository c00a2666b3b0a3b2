"""`corewalk lessons`: the whole course as one web page."""

from typing import Annotated

import typer

from corewalk.cli import output
from corewalk.formats.files import write_atomically


def lessons_command(
    out: Annotated[
        str, typer.Option("--out", metavar="FILE.html", help="The file to write.", callback=output.checked)
    ],
) -> None:
    """Save all the lessons as one web page, which needs no server."""
    # Imported here, because the lessons train small models as they load.
    from corewalk.app.offline.pages import course_page

    with output.progress("Drawing the lessons") as advance:
        page = course_page(advance)
    write_atomically(out, page)
    output.tell(
        f"Saved {out} ({len(page.encode()) / 1e6:.1f} MB). Open it in a browser, or put it on a course page."
    )
