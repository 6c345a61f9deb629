"""The chat rules on the real and rebuilt folders beside the checkout."""

from pathlib import Path

import pytest
from shared_folders import SHARED

from migrator import check
from tests.conftest import _own_journal_and_directory  # noqa: F401

ERROR_RULES = ["stop-token-early", "stop-token-mismatch", "template-broken", "template-token-unknown"]


@pytest.mark.parametrize(
    ("case", "rule", "severity", "words"),
    [
        ("no-chat-template", "template-missing", "warning", "`chatml`"),
        ("no-generation-tags", "assistant-mask", "advice", "mask is empty"),
        ("eos-never-in-template", "eos-not-in-template", "advice", "`<turn|>`"),
    ],
)
def test_a_case_gives_its_right_value(case, rule, severity, words):
    (result,) = check(SHARED / "cases" / case)
    assert [(one.severity, words in one.message) for one in result.findings if one.rule == rule] == [(severity, True)]
    assert result.status == "findings"


def test_the_only_errors_on_the_corpora_are_the_known_ones():
    """Each was seen in real transformers."""
    results = check([SHARED / "corpus", SHARED / "corpus-wide"], select=ERROR_RULES)
    errors = {(Path(r.path).name, one.rule) for r in results for one in r.findings or () if one.severity == "error"}
    assert errors == {
        ("falcon-7b-finetuned-tw", "stop-token-mismatch"),
        ("gpt2-text-generation", "stop-token-mismatch"),
        ("neuroreasoner-planninghead-1", "stop-token-mismatch"),
        ("neuroreasoner-planninghead-1", "template-token-unknown"),
        ("nu-extract", "stop-token-mismatch"),
        ("replit-hiddensize", "stop-token-mismatch"),
    }
