"""The same jobs with transformers. Runs in a release's own environment, and prints the CPU seconds of the work."""

import os
import sys
import time
from contextlib import nullcontext, suppress

os.environ.update(HF_HUB_OFFLINE="1", TRANSFORMERS_VERBOSITY="critical")

from transformers import AutoTokenizer

job, *folders = sys.argv[1:]
start = time.process_time()
for folder in folders:
    with suppress(Exception) if job == "resave what loads" else nullcontext():
        tokenizer = AutoTokenizer.from_pretrained(folder, trust_remote_code=False)
        if job == "release":
            tokenizer.add_special_tokens({"additional_special_tokens": [f"<|reserved_{i}|>" for i in range(256)]})
        if job != "load":
            tokenizer.save_pretrained(folder)
print(time.process_time() - start)
