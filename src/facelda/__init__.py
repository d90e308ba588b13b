"""Learn to recognise people from a few photos each, in seconds, on a CPU."""

import lazy_loader

# The names are listed in __init__.pyi and imported on first use: scikit-learn alone takes a second.
__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
