"""Reviewed shared memory in a Git repository.

The names in `__init__.pyi` are the public API. Each is imported at its first use.
"""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
