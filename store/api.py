"""What the front ends may use besides the public API: a `Store`'s parts, and the types of their answers.

The names are listed in `api.pyi`, and each is imported at its first use. They may change in any release.
"""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach_stub("store", __file__)
