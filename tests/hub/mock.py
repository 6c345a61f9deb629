"""As much of the Hub as tokmig uses, on loopback."""

import base64
import hashlib
import json
import re
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qs, unquote, urlsplit

COMMIT = "a" * 40
PAGE = 2


class Hub(ThreadingHTTPServer):
    """`limited` are patterns of requests, each answered once with 429."""

    def __init__(self, repositories):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.repositories, self.url = repositories, f"http://127.0.0.1:{self.server_port}"
        self.gated, self.limited, self.requests, self.pull_requests = set(), [], [], []
        threading.Thread(target=self.serve_forever, args=(0.01,), daemon=True).start()


class _Handler(BaseHTTPRequestHandler):
    def log_message(self, *_):
        pass

    def answer(self, body, status=200, **headers):
        data = body if isinstance(body, bytes) else json.dumps(body).encode()
        self.send_response(status)
        for name, value in (headers | {"Content_Length": len(data), "Content_Type": "application/json"}).items():
            self.send_header(name.replace("_", "-"), str(value))
        self.end_headers()
        if self.command != "HEAD":
            self.wfile.write(data)

    def info(self, name):
        return {"id": name, "sha": COMMIT, "siblings": [{"rfilename": file} for file in self.server.repositories[name]]}

    def do_GET(self):
        hub, url, request = self.server, urlsplit(self.path), f"{self.command} {self.path}"
        body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        hub.requests.append(request)
        if pattern := next((pattern for pattern in hub.limited if re.search(pattern, request)), None):
            hub.limited.remove(pattern)
            return self.answer({"error": "slow down"}, 429, Retry_After=1, RateLimit='"api";r=0;t=1')
        if url.path == "/api/models":
            return self.listing(int(parse_qs(url.query).get("cursor", [0])[0]))
        name, _, rest = re.fullmatch(r"(?:/api/models)?/([^/]+/[^/]+)(/|$)(.*)", url.path).groups()
        if name not in hub.repositories:
            return self.answer({"error": "not found"}, 404, X_Error_Code="RepoNotFound")
        if rest.startswith("resolve/"):
            if name in hub.gated:
                return self.answer({"error": "gated"}, 403, X_Error_Code="GatedRepo")
            data = hub.repositories[name][unquote(rest.removeprefix(f"resolve/{COMMIT}/"))]
            return self.answer(data, X_Repo_Commit=COMMIT, ETag=hashlib.sha1(data).hexdigest())
        if rest == "discussions":
            found = [request["listed"] for request in hub.pull_requests if request["repository"] == name]
            return self.answer({"discussions": found, "count": len(found), "start": 0})
        if rest.startswith("preupload/"):
            files = [
                {"path": file["path"], "uploadMode": "regular", "shouldIgnore": False}
                for file in json.loads(body)["files"]
            ]
            return self.answer({"files": files})
        if rest.startswith("commit/"):
            return self.commit(name, [json.loads(line) for line in body.splitlines()], "create_pr=1" in url.query)
        return self.answer(self.info(name))

    do_HEAD = do_POST = do_GET

    def listing(self, start):
        names = list(self.server.repositories)
        more = (
            {"Link": f'<{self.server.url}/api/models?cursor={start + PAGE}>; rel="next"'}
            if names[start + PAGE :]
            else {}
        )
        self.answer([self.info(name) for name in names[start : start + PAGE]], **more)

    def commit(self, name, lines, is_pull_request):
        if name.endswith("locked") or not is_pull_request:  # a careless server quotes the request
            return self.answer({"error": f"refused {self.headers['Authorization']}"}, 403)
        hub, header = self.server, lines[0]["value"]
        number = len(hub.pull_requests) + 1
        files = {
            v["path"]: base64.b64decode(v["content"]) if "content" in v else None
            for v in (line["value"] for line in lines[1:])
        }
        listed = {"title": header["summary"], "status": "open", "num": number, "isPullRequest": True}
        listed |= {
            "createdAt": "2027-01-01T00:00:00.000Z",
            "repo": {"name": name, "type": "model"},
            "author": {"name": "me"},
        }
        hub.pull_requests.append({"repository": name, "files": files, "listed": listed, **header})
        address = f"{hub.url}/{name}"
        return self.answer(
            {
                "commitUrl": f"{address}/commit/b",
                "commitOid": "b" * 40,
                "pullRequestUrl": f"{address}/discussions/{number}",
            }
        )
