"""A run's input paths, packed: as Python strings, a million of them would take 140 MB."""

import sys
from array import array
from collections.abc import Iterator

import pyarrow as pa

from article_md.archive.rows import storable
from article_md.inputs.naming import input_namer
from article_md.model.packing import unpacked_name


class InputPaths:
    """Many paths in little memory: each as its name in the catalog, its root, and any `.gz`."""

    def __init__(self, input_root: str) -> None:
        self._name_of = input_namer(input_root)
        self._roots: list[str] = []
        self._endings: list[str] = []
        self._names = bytearray()
        self._offsets = array("i", [0])
        self._not_utf8: dict[int, str] = {}

    def append(self, path: str) -> None:
        name, unpacked = self._name_of(path), unpacked_name(path)
        self._roots.append(sys.intern(unpacked.removesuffix(name)))
        self._endings.append(sys.intern(path.removeprefix(unpacked)))
        try:
            self._names += name.encode()
        except UnicodeEncodeError:
            self._not_utf8[len(self)] = path
            self._names += storable(name).encode()
        self._offsets.append(len(self._names))

    def __len__(self) -> int:
        return len(self._offsets) - 1

    def __getitem__(self, index: int) -> str:
        if index in self._not_utf8:
            return self._not_utf8[index]
        return self._roots[index] + self.name(index) + self._endings[index]

    def __iter__(self) -> Iterator[str]:
        return map(self.__getitem__, range(len(self)))

    def name(self, index: int) -> str:
        return self._names[self._offsets[index] : self._offsets[index + 1]].decode()

    def names(self) -> pa.Array:
        """The catalog's name for each path.

        No copy is made, so nothing can be appended afterwards.
        """
        buffers = [None, pa.py_buffer(self._offsets), pa.py_buffer(self._names)]
        return pa.Array.from_buffers(pa.string(), len(self), buffers)
