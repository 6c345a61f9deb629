"""One pull request for each repository that a migration changes."""

import posixpath
import re
from collections.abc import Callable
from dataclasses import dataclass, field

from huggingface_hub import CommitOperationAdd, CommitOperationDelete, HfApi

from migrator import markdown
from migrator.compare.proof import Edit
from migrator.errors import HubError
from migrator.formats.folder import Changes
from migrator.locations.hub.client import patiently
from migrator.locations.hub.repositories import HubLocation
from migrator.locations.location import Location
from migrator.results import Result
from migrator.wording import some

TITLE = "Migrate the tokenizer config with tokmig"


@dataclass
class Proposal:
    """The changed folders of one repository. `location` is any of them."""

    location: HubLocation
    results: list[Result] = field(default_factory=list)
    changes: Changes = field(default_factory=dict)

    @property
    def title(self) -> str:
        return f"{TITLE} (from {self.location.commit[:7]})"

    def earlier(self) -> str | None:
        """The address of one that is open, or that was turned down for this very commit."""

        def find() -> str | None:
            for found in HfApi().get_repo_discussions(self.location.repository, discussion_type="pull_request"):
                is_open = found.status in ("open", "draft")
                if found.title == self.title or (is_open and found.title.startswith(TITLE)):
                    return str(found.url)
            return None

        return patiently(find, self.location.place)

    def open(self) -> str:
        location = self.location

        def create() -> str:
            operations = [  # an operation can be used only once, so each attempt makes its own
                CommitOperationDelete(path) if data is None else CommitOperationAdd(path, data)
                for path, data in self.changes.items()
            ]
            commit = HfApi().create_commit(
                location.repository,
                operations,
                commit_message=self.title,
                commit_description=self.description(),
                revision=None if re.fullmatch("[0-9a-f]{7,40}", location.revision or "") else location.revision,
                create_pr=True,
                parent_commit=location.commit,
            )
            return commit.pr_url or ""

        return patiently(create, location.place)

    def decline(self) -> str:
        cause = "no pull request was opened, for lack of a yes"
        raise HubError(cause, self.location.place, "Pass `--yes` to skip the question")

    def settle(self, get_address: Callable[[], str | None], word: str) -> bool:
        """Records in the results what came of it. False if nothing has yet."""
        try:
            address = get_address()
        except HubError as error:
            for result in self.results:
                result.fail(error)
            return True
        for result in self.results if address else ():
            result.pull_request, result.preview = address or "", False
            result.notes.append(f"{word}: {address}")
        return bool(address)

    def description(self) -> str:
        lines = [
            "This puts the special tokens in one `tokenizer_config.json`, with their ids and flags in "
            "`added_tokens_decoder`.",
            "",
            "## Changes",
            "",
            *(
                f"- {'Removes' if data is None else 'Writes'} {markdown.code(path)}"
                for path, data in self.changes.items()
            ),
            "",
            "## Proof",
            "",
            f"The new files were read back as each transformers release reads them, and compared with commit "
            f"{markdown.code(self.location.commit)}: ids, roles, flags, special lists, settings and chat template.",
            "",
        ]
        for result in self.results:
            verdict = (
                f"no change for transformers {some(result.proved)}" if result.proved else "no loader read it before"
            )
            lines.append(f"- {markdown.code(result.path)}: {verdict}")
            lines += [f"  - {markdown.text(note)}" for note in result.notes]
        return "\n".join(lines) + "\n"


class Proposals:
    def __init__(self) -> None:
        self._by_commit: dict[tuple[str, str], Proposal] = {}

    def add(self, location: Location, result: Result, edit: Edit) -> None:
        changes = edit.folder.changes_from(edit.original)
        if isinstance(location, HubLocation) and changes:
            proposal = self._by_commit.setdefault((location.repository, location.commit), Proposal(location))
            proposal.results.append(result)
            proposal.changes |= {posixpath.join(location.subfolder, name): data for name, data in changes.items()}

    def open(self, confirm: Callable[[list[str]], bool]) -> None:
        fresh = [one for one in self._by_commit.values() if not one.settle(one.earlier, "already proposed")]
        agreed = bool(fresh) and confirm([one.location.repository for one in fresh])
        for one in fresh:
            one.settle(one.open if agreed else one.decline, "opened")
