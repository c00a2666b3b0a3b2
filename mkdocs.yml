site_name: corewalk
site_description: Explore, train and debug the random-walk and max-antecedent models of coreference.
site_dir: build/site
# Links name the .html files, so the built site can also be read straight from the disk.
use_directory_urls: false

# The hook gives the site the repository's layout, so the paths in `nav` start at the repository's root.
hooks: [docs/site_hooks.py]
exclude_docs: |
  *.py
  __pycache__/
watch: [corewalk, README.md, CHANGELOG.md, CONTRIBUTING.md]

nav:
  - Home: README.md
  - Getting started:
      - docs/index.md
      - docs/getting-started.md
      - The lessons: course.html
      - docs/app.md
      - docs/notebooks.md
  - Guides:
      - docs/entities.md
      - docs/speakers.md
      - docs/debugging.md
      - docs/training.md
      - docs/encoder.md
      - docs/teaching.md
      - docs/web-pages.md
      - docs/lab.md
      - docs/class.md
      - docs/deploying.md
  - The two notes:
      - docs/walk-model.md
      - docs/regions.md
      - docs/questions.md
  - Reference:
      - docs/cli-and-api.md
      - docs/api.md
      - docs/formats.md
      - docs/features.md
      - docs/mentions.md
      - sample_docs/README.md
      - docs/accuracy.md
      - docs/performance.md
      - docs/architecture.md
      - CHANGELOG.md
      - CONTRIBUTING.md
      - Credits: LICENSE-DATA.md

validation:
  omitted_files: warn
  absolute_links: warn
  unrecognized_links: warn
  anchors: warn

theme:
  name: material
  # The theme's own fonts would be loaded from Google.
  font: false
  favicon: corewalk/app/streamlit/icon.svg
  features: [navigation.sections, navigation.footer, content.code.copy]
  palette:
    - media: "(prefers-color-scheme: light)"
      scheme: default
      primary: white
    - media: "(prefers-color-scheme: dark)"
      scheme: slate
      primary: black
extra_css: [docs/site.css]

markdown_extensions:
  - toc:
      permalink: true
      # Headings get the same anchors as on GitHub.
      slugify: !!python/object/apply:pymdownx.slugs.slugify {kwds: {case: lower}}
  - pymdownx.highlight
  - pymdownx.superfences

plugins:
  - search
  - mkdocstrings:
      handlers:
        python:
          paths: [.]
          options:
            extensions: [docs/site_hooks.py:FenceDoctests]
            docstring_style: google
            # `train` documents the options that it takes through **options.
            docstring_options: {warn_unknown_params: false, warn_missing_types: false}
            docstring_section_style: list
            heading_level: 3
            show_root_heading: true
            show_source: false
            show_bases: false
            show_if_no_docstring: true
            separate_signature: true
            show_signature_annotations: true
            line_length: 80
