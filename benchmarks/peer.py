"""The same jobs with transformers. Runs in a release's own environment, and prints the CPU seconds of the work."""

import os
import sys
import time

os.environ.update(HF_HUB_OFFLINE="1", TRANSFORMERS_VERBOSITY="critical")

from transformers import AutoTokenizer

job, *folders = sys.argv[1:]
start = time.process_time()
for folder in folders:
    tokenizer = AutoTokenizer.from_pretrained(folder)
    if job == "release":
        tokenizer.add_special_tokens({"additional_special_tokens": [f"<|reserved_{i}|>" for i in range(256)]})
    tokenizer.save_pretrained(folder)
print(time.process_time() - start)
