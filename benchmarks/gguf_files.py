"""`show` and `generate --onto` on a GGUF file, beside the tools of the `gguf` package."""

import shutil
from pathlib import Path

from benchmarks import inputs
from benchmarks.measure import TOKMIG, median, print_table, run
from tests import gguf_files

VOCABULARY_SIZES = (50_000, 150_000)


def model_file(path, vocabulary_size):
    texts, merges = inputs.byte_level_tables(vocabulary_size)
    keys = {
        "tokens": [*texts, "<|end|>", "<|slot|>"],
        "token_type": [gguf_files.NORMAL] * len(texts) + [gguf_files.CONTROL] * 2,
        "merges": merges,
        "bos_token_id": len(texts),
        "eos_token_id": len(texts),
    }
    path.write_bytes(gguf_files.byte_level(keys))
    return path


def report(scratch):
    dump, new_metadata = (Path(TOKMIG).with_name(name) for name in ("gguf-dump", "gguf-new-metadata"))
    preset, out, rows = scratch / "template.yaml", scratch / "mended", []
    preset.write_text("chat_template: '{{ messages[0].content }}<|end|>'")

    def wall(*command):
        def once():
            shutil.rmtree(out, ignore_errors=True)
            out.mkdir()
            return run(*command).wall

        return median(3, once, float)

    for size in VOCABULARY_SIZES:
        model = model_file(scratch / "model.gguf", size)
        template = ("--chat-template", "{{ messages[0].content }}<|end|>")
        jobs = {
            "`show`": ((TOKMIG, "show", model), (dump, model)),
            "`generate --onto`": (
                (TOKMIG, "generate", preset, "--onto", model, "--out", out),
                (new_metadata, model, out / "model.gguf", *template),
            ),
        }
        for label, commands in jobs.items():
            ours, theirs = (wall(*command) for command in commands)
            rows.append([f"{label}, {size:,} tokens", f"{ours:.2f} s", f"{theirs:.2f} s", f"{theirs / ours:.1f}"])
    print_table(["Job", "tokmig", "`gguf` package", "Times sooner"], rows)
