"""The larger parts of a `Store`, listed in `parts.pyi`. Each is imported at its first use."""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach_stub("store", __file__)
