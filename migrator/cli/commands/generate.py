"""`tokmig generate`."""

from functools import partial
from typing import Annotated

from typer import Argument, Option

import migrator
from migrator.cli import options, single


def generate(
    preset: Annotated[
        str, Argument(metavar="PRESET", help="A file, a name from `tokmig list presets`, a tokenizer, or a GGUF file.")
    ],
    base: Annotated[
        str | None, Option(metavar="B", help="A tokenizer or GGUF file to build on, instead of the preset's.")
    ] = None,
    weights: Annotated[
        bool, Option("--weights", help="Write the whole model, with its embeddings grown to fit.")
    ] = False,
    target: Annotated[
        list[str] | None,
        Option(
            metavar="T",
            autocompletion=options.completer("targets"),
            help="A format from `tokmig list targets`. Default: unified.",
        ),
    ] = None,
    onto: Annotated[
        str | None,
        Option(metavar="F.gguf", help="Write a copy of this GGUF file with the source's tokens, roles and template."),
    ] = None,
    template: Annotated[
        list[str] | None, Option(metavar="F.j2", help="Your own Jinja template for an output file.")
    ] = None,
    out: Annotated[str | None, Option(metavar="DIR", help="Where to write. Default: build/NAME.")] = None,
    force: options.Force = False,
    check: options.Check = False,
    diff: options.Diff = False,
    as_json: options.AsJson = False,
) -> None:
    """Expand a preset into a release, or into any other format."""
    job = partial(
        migrator.generate,
        preset,
        targets=options.split_names(target),
        base=base,
        templates=template or (),
        out=out,
        weights=weights,
        onto=onto,
        force=force,
        check=check,
        diff=diff,
    )
    single.run(job, preset, as_json, check, diff)
