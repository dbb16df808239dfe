"""llama.cpp and Ollama on loopback, with a small model. All that is fetched is kept in one folder."""

import contextlib
import shutil
import socket
import subprocess
import sys
import time
import urllib.request
from pathlib import Path

CONTEXT_TOKENS = 2048
_HERE = Path(__file__).parent
_START_SECONDS = 120


@contextlib.contextmanager
def llama(folder):
    """Yield the server's address."""
    program, port = _installed(folder, "llama.cpp=9222=cpu*", "llama/bin/llama-server"), _free_port()
    argv = [program, "--model", _model(folder), "--host", "127.0.0.1", "--port", str(port), "--parallel", "1"]
    argv += ["--ctx-size", str(CONTEXT_TOKENS), "--temp", "0", "--chat-template-file", _HERE / "tools.jinja"]
    with _serving(argv, {}, folder, f"http://127.0.0.1:{port}") as url:
        yield url


@contextlib.contextmanager
def ollama(folder):
    """Yield the server's address."""
    program, host = _installed(folder, "ollama=0.24.0=cpu*", "ollama/bin/ollama"), f"127.0.0.1:{_free_port()}"
    env = {"HOME": str(folder), "OLLAMA_HOST": host, "OLLAMA_NO_CLOUD": "1"}
    env["OLLAMA_CONTEXT_LENGTH"] = str(CONTEXT_TOKENS)
    shutil.copy(_HERE / "Modelfile", _model(folder).parent)
    with _serving([program, "serve"], env, folder, f"http://{host}") as url:
        subprocess.run([program, "create", "smol"], env=env, cwd=folder, check=True, capture_output=True)
        yield url


def _installed(folder, package, program):
    if not (path := folder / program).exists():
        subprocess.run(["micromamba", "create", "-qy", "-p", path.parents[1], "-c", "conda-forge", package], check=True)
    return path


def _model(folder):
    if not (path := folder / "model.gguf").exists():
        subprocess.run([sys.executable, "-m", "venv", folder / "venv"], check=True)
        packages = ["gguf==0.19.0", "safetensors", "huggingface_hub"]
        subprocess.run([folder / "venv/bin/pip", "install", "-q", *packages], check=True)
        subprocess.run([folder / "venv/bin/python", _HERE / "convert.py", path], check=True)
    return path


def _free_port():
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return listener.getsockname()[1]


@contextlib.contextmanager
def _serving(argv, env, folder, url):
    direct = urllib.request.build_opener(urllib.request.ProxyHandler({}))
    with (folder / "server.log").open("w") as log, subprocess.Popen(argv, env=env, stdout=log, stderr=log) as server:
        try:
            deadline = time.monotonic() + _START_SECONDS
            while True:
                with contextlib.suppress(OSError), direct.open(f"{url}/v1/models"):
                    break
                assert server.poll() is None and time.monotonic() < deadline, f"it did not start; see {log.name}"
                time.sleep(0.2)
            yield url
        finally:
            server.terminate()
