"""How `check` lays out its results."""

import re
import sys
from functools import partial
from pathlib import Path

import pytest

import migrator
from migrator.cli import batch, check_text, github, progress
from migrator.cli.summary import CheckSummary
from migrator.results import Example, Finding, Result
from tests import folders as f
from tests.cli.terminal import on_a_terminal

EXAMPLE = Example(" a\n|", {"4.57": [1, 2], "5.0": [3], "5.27": [3]})


def finding(severity, **more):
    return Finding(f"some-{severity}", severity, "a.json", "why. Who. Do", cause="why", harm="Who", advice="Do", **more)


def result(path, *findings, portable=True):
    others = ("same", "same") if portable else ("differs", "fails")
    readers = {"4.57": "same", "5.27": others[0], "tokenizer.json": others[1]}
    return Result(path, "findings", findings=list(findings), portable=portable, readers=readers)


TREE = [
    result("advised", finding("advice")),
    result("apart", finding("warning", example=EXAMPLE), portable=False),
    result("broken", finding("advice"), finding("error", fix="ask")),
    Result("unread", "failed", "unread: no good", "unreadable file"),
]


@pytest.fixture
def printed(capsys):
    def run(results, with_advice=False):
        say_all = partial(check_text.say_checked, with_advice=with_advice, err=False)
        with pytest.raises(SystemExit):
            batch.run(results, ["t"], CheckSummary(["t"], with_advice), lambda _: None, say_all=say_all, report="r.md")
        return capsys.readouterr()

    return run


def test_one_folder_gets_its_verdict_first_and_all_its_findings(printed):
    one = result("m", finding("advice"), finding("warning", example=EXAMPLE, fix="yes"), portable=False)
    assert printed([one]).out.splitlines() == [
        "m: not portable",
        "  same ids:      4.57",
        "  differs:       5.27",
        "  does not load: tokenizer.json alone",
        "warning: m/a.json: some-warning: why.",
        "    Who.",
        '    example: " a\\n|"',
        "      4.57       [1, 2]",
        "      5.0, 5.27  [3]",
        "    next: Do",
        "    run:  tokmig check m --fix",
        "advice: m/a.json: some-advice: why.",
        "    Who.",
        "    next: Do",
    ]


def test_a_tree_gets_a_table_and_then_its_folders_worst_first(printed):
    out, err = printed(TREE)
    assert [" ".join(line.split()) for line in out.splitlines()[:5]] == [
        "PORTABLE 4.57 5.27 json ERRORS WARNINGS ADVICE FOLDER",
        "failed - - - - - - unread",
        "yes same same same 1 - 1 broken",
        "no same diff fail - 1 - apart",
        "yes same same same - - 1 advised",
    ]
    assert re.findall(r"^(\w+): (?:not )?portable$", out, re.MULTILINE) == ["broken", "apart"]
    assert "1  not portable  (next: tokmig migrate t --portable)" in err


def test_a_trees_advice_is_counted_and_shown_on_request(printed):
    out, err = printed(TREE)
    assert "some-advice" not in out + err and "2  advice, not shown  (next: tokmig check t --advice)" in err
    assert printed(TREE, with_advice=True).out.count("some-advice") == 2


def test_the_report_has_the_table_and_the_examples(printed):
    printed(TREE)
    report = Path("r.md").read_text()
    assert "| no | same | diff | fail | - | 1 | - | `apart` |" in report and "- 5.0, 5.27: `[3]`" in report
    assert report.count("some-advice") == 2


def test_a_terminal_gets_wrapped_lines(make):
    make(f.generic({f.EXTRA: []}), "m")
    narrow, wide = (on_a_terminal("check", "m", COLUMNS=width, NO_COLOR="1") for width in ("60", "200"))
    assert max(map(len, narrow.splitlines())) < 60 < max(map(len, wide.splitlines()))
    assert re.findall(r"\w+", narrow) == re.findall(r"\w+", wide) and "extra-special-list" in narrow


def test_github_annotations(make, tokmig, capsys):
    make(f.generic({f.EXTRA: []}), "a,b")
    lines = tokmig("check", "a,b", "--format", "github").stdout.splitlines()
    assert any(line.startswith("::error file=a%2Cb/tokenizer_config.json,title=extra-special-list::") for line in lines)
    github.say_annotations(TREE[1])
    assert capsys.readouterr().out.endswith('Do%0AExample: " a\\n|"%0A4.57: [1, 2]%0A5.0, 5.27: [3]\n')


def test_a_long_batch_shows_progress_on_a_terminal(make, monkeypatch, capsys):
    for number in range(5):
        make(f.generic(), f"tree/{number}")
    monkeypatch.setattr(progress, "_BAR_AFTER_SECONDS", 0)
    monkeypatch.setattr(sys.stderr, "isatty", lambda: True)
    with pytest.raises(SystemExit):
        batch.run(migrator.check("tree"), ["tree"], CheckSummary(["tree"], with_advice=False), print)
    assert "3/5" in capsys.readouterr().err


def test_a_real_folders_verdict_in_text_and_json(make, tokmig):
    make({name: data for name, data in f.gpt2().items() if name != f.TOKENIZER}, "m")
    done = tokmig("check", "m")
    assert done.stdout.startswith("m: not portable\n  same ids:      4.44, 4.57, 5.0 and 5.27\n")
    assert "(next: tokmig migrate m --portable)" in done.stderr
    assert '"portable": false' in tokmig("check", "m", "--json").stdout
