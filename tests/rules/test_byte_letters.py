"""Added tokens that a byte-level decoder takes for bytes."""

import pytest
from tokenizers.decoders import ByteLevel

from migrator import check
from migrator.wording import quoted
from tests import folders as f


@pytest.mark.parametrize("word", ["café", "čaj", "Łódka", "żaba", "plain", "你好"])
def test_a_word_is_reported_as_the_real_decoder_garbles_it(word, make):
    decoded = ByteLevel().decode([word])
    (result,) = check(make(f.generic(added=[f.entry(word, special=False)])), select=["added-token-garbled"])
    harms = [] if decoded == word else [f"{quoted(word)} is decoded as {quoted(decoded)}"]
    assert [finding.harm for finding in result.findings] == harms
