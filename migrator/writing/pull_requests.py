"""One pull request for each repository and branch that a migration changes."""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, field
from functools import cached_property, partial

from huggingface_hub import CommitOperationAdd, CommitOperationDelete, HfApi

from migrator.compare.proof import Edit
from migrator.errors import HubError
from migrator.locations import interrupts
from migrator.locations.hub.address import Address
from migrator.locations.hub.client import patiently
from migrator.locations.hub.repositories import HubLocation
from migrator.locations.location import Location
from migrator.results import Result
from migrator.writing.pull_request_text import PLAIN_TITLE, PORTABLE_TITLE, ChangedFolder, description, overlaps, title

_MAIN = "main"


@dataclass
class Proposal:
    """The changed folders of the repository at `address`, which was read at `commit`."""

    address: Address
    commit: str
    portable: bool
    # Those that have no pull request yet, and have not failed.
    folders: list[ChangedFolder] = field(default_factory=list)

    @cached_property
    def branch(self) -> str:
        """The one that was read. A tag or commit stands for the branch that it is the head of."""
        if self.address.revision in (None, _MAIN):
            return _MAIN
        ask = partial(HfApi().list_repo_refs, self.address.repository, repo_type=self.address.repository_type)
        branches = patiently(ask, str(self.address)).branches
        named = [branch.name for branch in branches if self.address.revision in (branch.name, branch.ref)]
        found = named or [branch.name for branch in branches if branch.target_commit == self.commit]
        if _MAIN in found or len(found) == 1:
            return _MAIN if _MAIN in found else found[0]
        cause = "a pull request needs a branch, and this is not the newest commit of exactly one"
        raise HubError(cause, str(self.address), "Name a branch after the @, or leave the @ out for main")

    def drop_proposed(self, word: str = "already proposed") -> None:
        """Settles the folders that an earlier pull request changes."""
        for url, text in patiently(self._earlier, str(self.address)):
            covered = [folder for folder in self.folders if overlaps(text, folder)]
            self._settle(covered, word, url)

    def _earlier(self) -> list[tuple[str, str]]:
        """The address and text of each one for this branch that is open, or was turned down for this very commit."""
        api, repository, kind = HfApi(), self.address.repository, self.address.repository_type
        branch, earlier = self.branch, []
        for listed in api.get_repo_discussions(repository, discussion_type="pull_request", repo_type=kind):
            if listed.status in ("open", "draft"):  # a portable migration includes the plain one
                counts = listed.title.startswith(PORTABLE_TITLE if self.portable else (PLAIN_TITLE, PORTABLE_TITLE))
            else:
                counts = listed.status == "closed" and listed.title == title(self.commit, self.portable)
            if counts:
                details = api.get_discussion_details(repository, listed.num, repo_type=kind)
                if (details.target_branch or _MAIN).removeprefix("refs/heads/") == branch:
                    comments = (getattr(event, "content", "") for event in details.events if event.type == "comment")
                    earlier.append((listed.url, next(comments, "")))
        return earlier

    def open(self) -> None:
        has_tried = False

        def create() -> None:
            nonlocal has_tried
            if has_tried:  # a gateway may have failed after the Hub took the request
                self.drop_proposed("opened")
            has_tried = True
            if self.folders:
                self._settle(self.folders, "opened", self._create())

        patiently(create, str(self.address), changes_the_hub=True)

    def _create(self) -> str:
        operations = [
            CommitOperationDelete(path) if data is None else CommitOperationAdd(path, data)
            for folder in self.folders
            for path, data in folder.changes.items()
        ]
        commit = HfApi().create_commit(
            self.address.repository,
            operations,
            commit_message=title(self.commit, self.portable),
            commit_description=description(self.folders, self.commit, self.portable),
            repo_type=self.address.repository_type,
            revision=self.branch,
            create_pr=True,
            parent_commit=self.commit,
        )
        if not commit.pr_url:
            raise HubError("the Hub opened no pull request, as the branch has these changes already", str(self.address))
        return commit.pr_url

    def decline(self) -> None:
        cause = "no pull request was opened, for lack of a yes"
        raise HubError(cause, str(self.address), "Pass `--yes` to skip the question")

    def _settle(self, folders: list[ChangedFolder], word: str, url: str) -> None:
        for folder in folders:
            folder.result.pull_request, folder.result.preview = url, False
            folder.result.notes.append(f"{word}: {url}")
        self.folders = [folder for folder in self.folders if not folder.result.pull_request]

    def attempt(self, step: Callable[[], None]) -> None:
        try:
            step()
        except HubError as error:
            for folder in self.folders:
                folder.result.fail(error)
            self.folders = []


class Proposals:
    def __init__(self, portable: bool = False) -> None:
        self._portable = portable
        self._by_address: dict[tuple[Address, str], Proposal] = {}

    def add(self, location: Location, result: Result, edit: Edit) -> None:
        changes = edit.folder.changes_from(edit.original)
        if isinstance(location, HubLocation) and changes:
            key = location.address._replace(inside=""), location.commit
            proposal = self._by_address.setdefault(key, Proposal(*key, self._portable))
            by_path = {location.path_of(name): data for name, data in changes.items()}
            proposal.folders.append(ChangedFolder(result, by_path))

    def open(self, confirm: Callable[[list[str]], bool]) -> None:
        """After Ctrl-C it returns, so that those which were opened are reported."""
        with suppress(interrupts.Stopped):
            for proposal in self._by_address.values():
                proposal.attempt(proposal.drop_proposed)
            fresh = [proposal for proposal in self._by_address.values() if proposal.folders]
            with interrupts.allowed():
                agreed = bool(fresh) and confirm([str(proposal.address) for proposal in fresh])
            seen = set()
            for proposal in interrupts.until_stopped(fresh):
                if proposal.address.repository in seen:  # a tag and a branch, say, may name the same files
                    proposal.attempt(proposal.drop_proposed)
                seen.add(proposal.address.repository)
                proposal.attempt(proposal.open if agreed else proposal.decline)
