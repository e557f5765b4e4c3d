"""Critical nodes of infrastructure networks, and communities of ranked lists.

The public names are listed in `__init__.pyi`. Each loads on first use, so that importing the
package, and `rankagg --help`, cost next to nothing.
"""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
