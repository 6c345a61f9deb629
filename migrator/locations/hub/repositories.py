"""Tokenizer folders in Hub repositories. A file is downloaded when it is first read."""

import posixpath
from collections.abc import Iterator
from dataclasses import dataclass
from fnmatch import fnmatchcase
from functools import cache, partial
from itertools import islice

from huggingface_hub import HfApi, ModelInfo

from migrator.errors import HubError, TokmigError
from migrator.formats import names
from migrator.formats.folder import File, Folder
from migrator.formats.large_file import LargeFile
from migrator.locations.hub.client import patiently
from migrator.locations.locate import HUB
from migrator.locations.location import Location, holds_tokenizer


@dataclass(frozen=True)
class HubLocation(Location):
    """`commit` is the one that every file is read at. `listing` is the folder's file names."""

    repository: str = ""
    revision: str | None = None
    commit: str = ""
    subfolder: str = ""
    listing: tuple[str, ...] = ()

    def open(self) -> Folder:
        wanted = sorted(filter(names.belongs_to_tokenizer, self.listing))
        files = {name: File(name, f"{self.place}/{name}", cache(partial(self._download, name))) for name in wanted}
        return Folder(self.place, files, {name: self._large(name) for name in self.listing if name not in files})

    def _large(self, name: str) -> LargeFile:
        path = cache(partial(self._download, name))
        return LargeFile(f"{self.place}/{name}", lambda: LargeFile.at(path()).open(), path)

    def _download(self, name: str) -> str:
        path = posixpath.join(self.subfolder, name)
        return str(patiently(lambda: HfApi().hf_hub_download(self.repository, path, revision=self.commit), self.place))


def hub_locations(reference: str) -> Iterator[Location]:
    """hf://org/name[/folder][@revision], where a name with `*` means all of the organisation's that match."""
    path, _, revision = reference.removeprefix(HUB).partition("@")
    parts = path.strip("/").split("/")
    repository, inside = "/".join(parts[:2]), "/".join(parts[2:])
    if "*" not in repository:
        locations = _in_repository(repository, revision or None, inside, None)
        if not locations:
            raise TokmigError("there is no tokenizer in this repository", reference)
        yield from locations
        return
    if len(parts) < 2 or "*" in parts[0]:
        raise HubError("an organisation's name cannot hold `*`", reference, "Write hf://org/*")
    found = False
    for model in _models_of(parts[0], reference):
        if fnmatchcase(name := model.id.partition("/")[2], parts[1]):
            found = True
            try:
                yield from _in_repository(model.id, revision or None, inside, model, name)
            except HubError as error:
                yield Location(HUB + model.id, name, error=error)
    if not found:
        raise HubError("no model that you can see has such a name", reference)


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


def _in_repository(
    repository: str, revision: str | None, inside: str, model: ModelInfo | None, lead: str = ""
) -> list[Location]:
    at = f"@{revision}" if revision else ""
    if model is None or revision or model.siblings is None or not model.sha:
        model = patiently(lambda: HfApi().model_info(repository, revision=revision), HUB + repository + at)
    folders: dict[str, list[str]] = {}
    for sibling in model.siblings or ():
        folder, name = posixpath.split(sibling.rfilename)
        if posixpath.basename(folder) == names.MORE_TEMPLATES:
            folder, name = posixpath.dirname(folder), f"{names.MORE_TEMPLATES}/{name}"
        folders.setdefault(folder, []).append(name)
    if "onnx" in folders and "" in folders:
        folders[""].append("onnx")
    return [
        HubLocation(
            place=HUB + posixpath.join(repository, folder).rstrip("/") + at,
            relative=posixpath.join(lead, folder.removeprefix(inside).strip("/")).rstrip("/"),
            repository=repository,
            revision=revision,
            commit=str(model.sha),
            subfolder=folder,
            listing=tuple(listing),
        )
        for folder, listing in sorted(folders.items())
        if holds_tokenizer(listing) and (not inside or f"{folder}/".startswith(f"{inside}/"))
    ]
