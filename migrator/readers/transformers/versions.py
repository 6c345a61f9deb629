"""The supported loaders."""

from typing import NamedTuple


class Loader(NamedTuple):
    name: str
    release: str
    version: tuple[int, int]
    slow: bool = False

    @property
    def generation(self) -> int:
        return self.version[0]

    @property
    def series(self) -> str:
        return "{}.{}".format(*self.version)


V4_44 = Loader("4.44", "4.44.2", (4, 44))
V4_57 = Loader("4.57", "4.57.6", (4, 57))
V4_57_SLOW = Loader("4.57-slow", "4.57.6", (4, 57), slow=True)
V5_0 = Loader("5.0", "5.0.0", (5, 0))
V5_27 = Loader("5.27", "5.27.1", (5, 27))

LOADERS = (V4_44, V4_57, V4_57_SLOW, V5_0, V5_27)
# Where one reading must stand for a folder, it is the first of these that loads.
BY_AUTHORITY = (V4_57, V5_27, V5_0, V4_57_SLOW, V4_44)
