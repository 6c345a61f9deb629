import os

import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st

from migrator.preset.range_finding import fold
from migrator.preset.ranges import Pattern

SEEDED = settings(
    derandomize=True, database=None, deadline=None, max_examples=int(os.environ.get("TOKMIG_FUZZ_ROUNDS", 300))
)


@pytest.mark.parametrize(
    ("pattern", "texts"),
    [
        ("r<0..2>", ["r0", "r1", "r2"]),
        ("<extra_id_<2..0>>", ["<extra_id_2>", "<extra_id_1>", "<extra_id_0>"]),
        ("<008..010>", ["008", "009", "010"]),
        ("<10..08>", ["10", "09", "08"]),
        ("<0..10..5>", ["0", "5", "10"]),
        ("<0..10..4>", ["0", "4", "8"]),
        ("<|<0.96..1.00..0.02>|>", ["<|0.96|>", "<|0.98|>", "<|1.00|>"]),
        ("<0..1>_<1..2>", ["0_1", "0_2", "1_1", "1_2"]),
        ("<a..b><1..><7>", ["<a..b><1..><7>"]),
    ],
)
def test_each_form(pattern, texts):
    assert list(Pattern(pattern)) == texts


@SEEDED
@given(
    st.lists(st.sampled_from(["<", ">", "..", ".", "0", "1", "09", "a", "<0..2>", "<1.5..0..0.5>", "9" * 40])).map(
        "".join
    )
)
def test_the_size_is_known_before_expanding(text):
    try:
        pattern = Pattern(text)
    except ValueError as error:
        assert "range" in str(error)
        return
    if pattern.count < 3000:
        texts = list(pattern)
        assert (len(texts), max(map(len, texts))) == (pattern.count, pattern.longest)


NUMBERED = st.builds(
    lambda before, start, step, count, form: [f"{before}{form.format(abs(start + i * step))}" for i in range(count)],
    st.sampled_from(["", "a", "v1.", "<0..", "<1..2>", "0"]),
    st.integers(0, 120),
    st.integers(-3, 3),
    st.integers(1, 12),
    st.sampled_from(["{}", "{:03}>", "{:.1f}", "{}.50"]),
)


@SEEDED
@given(st.lists(NUMBERED, max_size=3))
@example([["a010", "a009", "a008"]])
def test_a_folded_run_expands_to_itself(groups):
    texts = [text for group in groups for text in group]
    assert [
        text for run in fold(texts) for text in (Pattern(run.pattern) if len(run.texts) > 1 else run.texts)
    ] == texts
