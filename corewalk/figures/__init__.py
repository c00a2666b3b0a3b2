"""The app's pictures as Plotly figures, for scripts and notebooks. `__init__.pyi` lists them."""

import lazy_loader

# Imported when first used: the region figures bring NetworkX and SciPy's programmes with them.
__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
