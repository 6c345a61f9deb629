"""The built-in chat templates in llama.cpp's server, which has a Jinja of its own."""

import json
import socket
import subprocess
import time
import urllib.request
from contextlib import contextmanager, suppress

import pytest

from migrator import resources
from migrator.templating.chat import try_template
from tests import gguf_files as g
from tests.oracle.consumers import need
from tests.oracle.llama_cpp import CACHE

PROMPTS = ["generation prompt", "second turn", "system", "tools", "arguments as JSON text"]


@contextmanager
def serving(model):
    """Gives a function that posts to a server of this model, on a free port of this machine."""
    program = CACHE / "llama.cpp/bin/llama-server"
    need(program.exists(), "llama.cpp; run .ci/install_llama_cpp.sh")
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    opener = urllib.request.build_opener(urllib.request.ProxyHandler({}))

    def ask(route, body=None):
        with opener.open(f"http://127.0.0.1:{port}/{route}", body and json.dumps(body).encode(), timeout=60) as answer:
            return json.load(answer)

    options = f"--host 127.0.0.1 --port {port} --jinja --offline -t 1 -c 256 -fit off --no-warmup".split()
    with subprocess.Popen([program, "-m", model, *options], stdout=subprocess.DEVNULL) as server:
        try:
            for _ in range(600):
                assert server.poll() is None
                with suppress(OSError):
                    ask("health")
                    break
                time.sleep(0.1)
            yield ask
        finally:
            server.kill()


@pytest.mark.parametrize("name", resources.chat_templates())
def test_the_server_makes_the_same_prompts(name, make):
    source = resources.chat_templates()[name].read_text("utf-8")
    # llama.cpp leaves bos to its tokenizer.
    tried = try_template(source, {"bos": "", "eos": "</s>"}, name)
    expected = {sample: tried.texts[sample] for sample in PROMPTS if sample in tried.texts}
    with serving(make({"model.gguf": g.llama({"tokenizer.chat_template": source})}) / "model.gguf") as ask:
        assert {sample: ask("apply-template", tried.conversations[sample])["prompt"] for sample in expected} == expected
        abilities = ask("props")["chat_template_caps"]
        assert abilities["supports_string_content"] and abilities["supports_tool_calls"] == (name != "gemma")
