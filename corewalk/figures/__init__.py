"""The app's pictures as Plotly figures, for scripts and notebooks. `__init__.pyi` lists them."""

import lazy_loader

# Each figure is imported when first used, because some need NetworkX and SciPy's solvers, which load slowly.
__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
