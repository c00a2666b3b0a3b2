"""MkDocs hooks that let the same Markdown files and docstrings work in the repository and on the site.

MkDocs publishes only the folder docs/, but the pages also link to files outside it, such as the changelog. So
the site is given the repository's layout: the README is its home page, and the manual is under docs/. Every
relative link then works unchanged. The site also gets the lessons, as course.html.
"""

import re
from pathlib import Path

import griffe
from mkdocs.config.defaults import MkDocsConfig
from mkdocs.structure.files import File, Files

from corewalk.app.offline.pages import course_page

ROOT = Path(__file__).parent.parent
# If a page links to another file outside docs/, add that file here.
OUTSIDE_DOCS = [
    "README.md",
    "CHANGELOG.md",
    "CONTRIBUTING.md",
    "CITATION.cff",
    "LICENSE",
    "LICENSE-DATA.md",
    "sample_docs/README.md",
    "corewalk/app/streamlit/icon.svg",
]
# A browser shows these files, instead of downloading them, only if their names end in .txt.
PLAIN_TEXT = ["LICENSE", "CITATION.cff"]


def on_files(files: Files, config: MkDocsConfig) -> Files:
    theme = [file for file in files if file.src_dir != config.docs_dir]
    manual = [
        f"docs/{file.src_uri}"
        for file in files
        if file.src_dir == config.docs_dir and file.inclusion.is_included()
    ]
    ours = [
        File(
            path,
            str(ROOT),
            config.site_dir,
            config.use_directory_urls,
            dest_uri=f"{path}.txt" if path in PLAIN_TEXT else None,
        )
        for path in manual + OUTSIDE_DOCS
    ]
    return Files([*theme, *ours, File.generated(config, "course.html", content=course_page())])


def on_page_markdown(markdown: str, **_: object) -> str:
    r"""In a table, GitHub needs `a\|b` for the code `a|b`, but MkDocs would show the backslash."""

    def unescape_code(row: re.Match[str]) -> str:
        return re.sub(r"`[^`]*`", lambda code: code[0].replace(r"\|", "|"), row[0])

    return re.sub(r"^\|.*", unescape_code, markdown, flags=re.MULTILINE)


class FenceDoctests(griffe.Extension):
    """Marks a docstring's `>>>` examples as code. Markdown would take them for nested quotations."""

    def on_instance(self, *, obj: griffe.Object, **_: object) -> None:
        if obj.docstring:
            fenced = r"```pycon\n\g<0>\n```"
            obj.docstring.value = re.sub(r"^>>> .*(\n.+)*", fenced, obj.docstring.value, flags=re.MULTILINE)
