"""The `tokmig` program: its own options, and the list of its commands."""

from typing import Annotated, Literal

import typer
from typer import completion

import migrator
from migrator.cli.commands import check, extract, generate, listing, migrate, rename, schema, show, undo, verify

Shell = Literal["bash", "zsh", "fish", "powershell", "pwsh"]

# typer's own completion options guess the shell, and ours take its name. Without its own, typer skips this step.
completion.completion_init()  # type: ignore[attr-defined]
app = typer.Typer(
    add_completion=False,
    no_args_is_help=True,
    rich_markup_mode=None,  # plain help prints sooner, and does not show a flag as taking a <bool>
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100},
)


def _print_version(asked: bool) -> None:
    if asked:
        print(f"tokmig {migrator.__version__}")
        raise typer.Exit


@app.callback()
def tokmig(
    version: Annotated[
        bool, typer.Option("--version", callback=_print_version, is_eager=True, help="Print the version.")
    ] = False,
    show_completion: Annotated[
        Shell | None,
        typer.Option(
            metavar="SHELL", callback=completion.show_callback, help="Print the completion script for a shell."
        ),
    ] = None,
    install_completion: Annotated[
        Shell | None,
        typer.Option(metavar="SHELL", callback=completion.install_callback, help="Add it to that shell's start-up."),
    ] = None,
) -> None:
    """Author, migrate and check the special tokens of language-model tokenizers.

    A PATH is a tokenizer folder, one of its files, a tree that holds many such folders, or hf://org/name.
    """


app.command()(check.check)
app.command()(migrate.migrate)
app.command()(generate.generate)
app.command()(verify.verify)
app.command()(show.show)
app.command()(rename.rename)
app.command()(extract.extract)
app.command()(undo.undo)
app.command("list")(listing.list_)
app.command()(schema.schema)
