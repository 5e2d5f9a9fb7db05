"""Importing a hook: from a private copy of its committed files, or from this machine's packages."""

import builtins
import importlib
import importlib.util
import itertools
import sys
import tempfile
import threading
import weakref
from collections.abc import Mapping, Sequence
from importlib.machinery import ModuleSpec, PathFinder, SourceFileLoader
from pathlib import Path
from types import ModuleType
from typing import Any

from store.base.text import file_text
from store.git.repository import Repository
from store.hooks import hook_types, thoughts
from store.hooks.entries import HookError
from store.hooks.sources import Sources, unpack

_FAVA_TRAILS = {"fava_trails.hook_types": hook_types, "fava_trails.models": thoughts}
_numbers = itertools.count(1)
_installing = threading.Lock()


def import_committed(repository: Repository, path: str, sources: Sources, owner: object) -> ModuleType:
    """Imports a hook from a copy of its committed files. The copy lasts as long as `owner`."""
    _stand_in_for_fava_trails()
    scratch = tempfile.TemporaryDirectory(prefix="fava-tui-hook-")
    target = Path(scratch.name, path)
    package = _HookPackage(target.parent)
    weakref.finalize(owner, scratch.cleanup)
    weakref.finalize(owner, package.remove)
    unpack(repository, sources, Path(scratch.name))
    return package.load(target)


def import_installed(repository: Repository, name: str) -> ModuleType:
    """Refuses a file of the store, which may be on `sys.path` but which trust does not cover."""
    _stand_in_for_fava_trails()
    spec = importlib.util.find_spec(name.partition(".")[0])
    if spec is None:
        raise HookError("no such module is installed")
    root = repository.work_dir and repository.work_dir.resolve()
    for place in filter(None, (spec.origin, *(spec.submodule_search_locations or ()))):
        file = Path(place).parent.resolve() / Path(place).name
        inside = root and file.is_relative_to(root) and file.relative_to(root).as_posix()
        if inside and repository.exists_at(repository.head(), inside):
            raise HookError("the module is a file of the store; name it with path")
    return importlib.import_module(name)


def _stand_in_for_fava_trails() -> None:
    with _installing:
        if "fava_trails" in sys.modules or importlib.util.find_spec("fava_trails"):
            return
        package = _empty_package("fava_trails", [])
        vars(package).update({name.partition(".")[2]: module for name, module in _FAVA_TRAILS.items()})
        sys.modules.update({"fava_trails": package, **_FAVA_TRAILS})


def _empty_package(name: str, folders: list[str]) -> ModuleType:
    spec = ModuleSpec(name, None, is_package=True)
    spec.submodule_search_locations = folders
    return importlib.util.module_from_spec(spec)


class _HookPackage:
    """One hook's modules, under a package name of their own, so two hooks or versions never mix."""

    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self._package = f"_fava_hook_{next(_numbers)}"
        self._builtins = {
            **vars(builtins),
            "__import__": self._import,
            # Standard output may be the MCP connection.
            "print": _print,
        }
        sys.modules[self._package] = _empty_package(self._package, [str(folder)])
        sys.meta_path.insert(0, self)

    def load(self, target: Path) -> ModuleType:
        stem = target.stem if target.is_file() else target.name
        name = f"{self._package}.{stem.replace('.', '_')}"
        spec = self._spec(name, target if target.is_file() else target / "__init__.py")
        assert spec is not None
        assert spec.loader is not None
        module = sys.modules[name] = importlib.util.module_from_spec(spec)
        spec.loader.exec_module(module)
        setattr(sys.modules[self._package], stem, module)
        return module

    def remove(self) -> None:
        # A new list, since another thread may be walking the old one.
        sys.meta_path = [finder for finder in sys.meta_path if finder is not self]
        for name in list(sys.modules):
            if name.partition(".")[0] == self._package:
                del sys.modules[name]

    def find_spec(
        self, name: str, path: Sequence[str] | None, target: ModuleType | None = None
    ) -> ModuleSpec | None:
        if name.partition(".")[0] != self._package:
            return None
        found = PathFinder.find_spec(name, path)
        is_source = found and found.origin and found.origin.endswith(".py")
        return self._spec(name, Path(str(found.origin))) if found and is_source else found

    def _spec(self, name: str, file: Path) -> ModuleSpec | None:
        return importlib.util.spec_from_file_location(
            name, file, loader=_SourceLoader(name, file, self._builtins)
        )

    def _import(
        self,
        name: str,
        globals: Mapping[str, Any] | None = None,  # noqa: A002 (the signature of `__import__`)
        locals: Mapping[str, Any] | None = None,  # noqa: A002
        fromlist: Sequence[str] = (),
        level: int = 0,
    ) -> ModuleType:
        first = name.partition(".")[0]
        if level == 0 and fromlist and name in _FAVA_TRAILS:
            return _FAVA_TRAILS[name]
        if level or not self._is_sibling(first):
            return builtins.__import__(name, globals, locals, fromlist, level)
        module = builtins.__import__(f"{self._package}.{name}", globals, locals, fromlist)
        return module if fromlist else sys.modules[f"{self._package}.{first}"]

    def _is_sibling(self, name: str) -> bool:
        """An installed module wins, so `hooks/secrets.py` and `hooks/redis.py` can import their namesakes."""
        if not ((self._folder / f"{name}.py").is_file() or (self._folder / name).is_dir()):
            return False
        if name in sys.stdlib_module_names:
            return False
        installed = [each for each in sys.path if each.endswith(("site-packages", "dist-packages"))]
        return PathFinder.find_spec(name, installed) is None


class _SourceLoader(SourceFileLoader):
    def __init__(self, name: str, file: Path, own_builtins: dict[str, Any]) -> None:
        super().__init__(name, str(file))
        self._builtins = own_builtins

    def exec_module(self, module: ModuleType) -> None:
        vars(module)["__builtins__"] = self._builtins
        source = self.get_data(self.path)
        try:
            code = compile(source, self.path, "exec", dont_inherit=True)
        except (SyntaxError, ValueError):
            # Python takes neither UTF-16 nor undeclared Windows-1252, in which hook files may be saved.
            code = compile(file_text(source, self.path), self.path, "exec", dont_inherit=True)
        exec(code, vars(module))


def _print(*values: object, file: Any = None, **options: Any) -> None:
    print(*values, file=sys.stderr if file in (None, sys.stdout) else file, **options)
