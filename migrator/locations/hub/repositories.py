"""Tokenizer folders in Hub repositories. A file is downloaded when it is first read."""

import io
import posixpath
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from fnmatch import fnmatchcase
from functools import cache, partial
from itertools import islice
from typing import BinaryIO

from huggingface_hub import HfApi, ModelInfo, hf_hub_url

from migrator.errors import HubError, TokmigError
from migrator.formats import names
from migrator.formats.folder import File, Folder
from migrator.formats.gguf.folder import is_gguf_name, models_among
from migrator.formats.large_file import LargeFile
from migrator.locations.hub.address import HUB, Address
from migrator.locations.hub.client import NO_SUCH_REVISION, patiently
from migrator.locations.hub.ranges import RangeReader
from migrator.locations.location import GgufLocation, Location, holds_tokenizer


@dataclass(frozen=True, kw_only=True)
class HubLocation(Location):
    """`address` names the folder, `listing` its files and `below` those of its subfolders. All are read at `commit`."""

    address: Address
    commit: str
    listing: Sequence[str]
    below: Sequence[str]
    is_pipeline_part: bool

    def open(self) -> Folder:
        wanted = sorted(filter(names.belongs_to_tokenizer, self.listing))
        files = {name: File(name, self._place_of(name), cache(partial(self._download, name))) for name in wanted}
        others = {name: self.large_file(name) for name in (*self.listing, *self.below) if name not in files}
        return Folder(self.place, files, others, lambda: self.is_pipeline_part)

    def path_of(self, name: str) -> str:
        """From the repository's root."""
        return posixpath.join(self.address.inside, name)

    def _place_of(self, name: str) -> str:
        return f"{self.address}/{name}"

    def large_file(self, name: str) -> LargeFile:
        return LargeFile(self._place_of(name), partial(self._stream, name), cache(partial(self._download, name)))

    def _stream(self, name: str) -> BinaryIO:
        repository, kind = self.address.repository, self.address.repository_type
        url = hf_hub_url(repository, self.path_of(name), repo_type=kind, revision=self.commit)
        return io.BufferedReader(RangeReader(url, self._place_of(name)))

    def _download(self, name: str) -> str:
        repository, kind = self.address.repository, self.address.repository_type
        download = partial(
            HfApi().hf_hub_download, repository, self.path_of(name), repo_type=kind, revision=self.commit
        )
        return str(patiently(download, self.place))


def hub_locations(path: str) -> Iterator[Location]:
    """The tokenizers at an hf:// path. A name with `*` means all of the organisation's models that match."""
    address = Address.parse(path)
    if "*" not in address.repository:
        locations = _in_repository(path, address.repository)
        if not locations:
            raise TokmigError(f"there is no tokenizer {'here' if address.inside else 'in this repository'}", path)
        yield from locations
        return
    organisation, _, pattern = address.repository.partition("/")
    if "*" in organisation or address.repository_type != "model":
        raise HubError("`*` can stand only in a model's name", path, "Write hf://org/*")
    found = False
    for model in _models_of(organisation, path):
        if fnmatchcase(name := model.id.partition("/")[2], pattern):
            found = True
            try:
                yield from _in_repository(path, model.id, model, name)
            except HubError as error:
                yield Location(HUB + model.id, name, error=error)
    if not found:
        raise HubError("no model that you can see has such a name", path)


def _models_of(organisation: str, place: str) -> Iterator[ModelInfo]:
    """A listing that a rate limit breaks off is begun again, past the models already given."""
    models: Iterator[ModelInfo] | None = None
    given = 0

    def next_model() -> ModelInfo | None:
        nonlocal models
        # By creation, an order that new likes and pull requests do not change.
        listing = models or islice(
            HfApi().list_models(author=organisation, sort="created_at", expand=["siblings", "sha"]), given, None
        )
        models = None
        model = next(listing, None)
        models = listing
        return model

    while model := patiently(next_model, place):
        given += 1
        yield model


def _commit_and_files(address: Address, listed: ModelInfo | None) -> tuple[str, list[str]]:
    """An organisation's listing has them already, for the main branch."""
    if listed and listed.sha and listed.siblings is not None and not address.revision:
        return listed.sha, [file.rfilename for file in listed.siblings]
    ask = partial(HfApi().repo_info, address.repository, revision=address.revision, repo_type=address.repository_type)
    info = patiently(ask, str(address._replace(inside="")))
    return str(info.sha), [file.rfilename for file in getattr(info, "siblings", None) or ()]


def _in_repository(path: str, repository: str, listed: ModelInfo | None = None, lead: str = "") -> list[Location]:
    """`path` gives the revision and the folder, and `lead` starts each location's `relative`."""
    address = Address.parse(path)._replace(repository=repository)
    try:
        commit, files = _commit_and_files(address, listed)
    except HubError as error:
        # `@feature/x` is the folder `x` on the branch `feature`, or else the branch `feature/x`. Git allows only one.
        other = Address.parse(path, whole_revision=True)._replace(repository=repository)
        if error.cause != NO_SUCH_REVISION or other == address:
            raise
        address = other
        commit, files = _commit_and_files(address, listed)
    found = _select(_all_in(address, commit, files), address.inside, files)
    return [replace(location, relative=posixpath.join(lead, location.relative).rstrip("/")) for location in found]


def _all_in(address: Address, commit: str, files: list[str]) -> Iterator[Location]:
    """Every tokenizer folder and GGUF model of the repository. Each one's `relative` is its path from the root."""
    own, below = _by_folder(files)
    for path, listing in sorted(own.items()):
        here = address._replace(inside=path)
        in_pipeline = bool(path) and names.PIPELINE_INDEX in own.get(posixpath.dirname(path), ())
        folder = HubLocation(
            str(here),
            path,
            address=here,
            commit=commit,
            listing=listing,
            below=below[path],
            is_pipeline_part=in_pipeline,
        )
        if holds_tokenizer(listing):
            yield folder
        for parts in models_among(filter(is_gguf_name, listing)):
            first = folder.path_of(parts[0])
            large_files = {name: folder.large_file(name) for name in parts}
            yield GgufLocation(str(address._replace(inside=first)), first, parts=large_files)


def _select(locations: Iterable[Location], inside: str, files: list[str]) -> Iterator[Location]:
    """Those in the folder `inside`, or else the one that has the file `inside`."""
    if inside not in files:
        for location in locations:
            if not inside or f"{location.relative}/".startswith(f"{inside}/"):
                yield replace(location, relative=location.relative.removeprefix(inside).lstrip("/"))
        return
    folder, name = _folder_and_name(inside)
    for location in locations:
        if isinstance(location, GgufLocation):
            has_it = posixpath.dirname(location.relative) == folder and name in location.parts
        else:
            has_it = location.relative == folder and bool(names.belongs_to_tokenizer(name))
        if has_it:
            yield replace(location, relative="")


def _folder_and_name(file: str) -> tuple[str, str]:
    folder, name = posixpath.split(file)
    if posixpath.basename(folder) == names.MORE_TEMPLATES:
        return posixpath.dirname(folder), f"{names.MORE_TEMPLATES}/{name}"
    return folder, name


def _by_folder(files: list[str]) -> tuple[dict[str, list[str]], dict[str, list[str]]]:
    """By folder: the names of its own files, and the paths from it to the files in its subfolders."""
    own: dict[str, list[str]] = defaultdict(list)
    below: dict[str, list[str]] = defaultdict(list)
    for file in files:
        folder, name = _folder_and_name(file)
        own[folder].append(name)
        while folder:
            folder = posixpath.dirname(folder)
            below[folder].append(file.removeprefix(f"{folder}/") if folder else file)
    return own, below
