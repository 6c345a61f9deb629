"""As much of the Hub as tokmig uses, on loopback."""

import base64
import hashlib
import json
import re
import threading
from contextlib import suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qs, unquote, urlsplit

COMMIT = "a" * 40
PAGE = 2


class Hub(ThreadingHTTPServer):
    """`limited` are patterns of requests, each answered once with 429. `outages` are (pattern, status) likewise.

    Every repository has the same `branches` and `tags`, and the same files on each.
    """

    def __init__(self, repositories):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.repositories, self.url = repositories, f"http://127.0.0.1:{self.server_port}"
        self.branches = {"main": COMMIT, "dev": COMMIT, "feat/x": "c" * 40, "20240101": "d" * 40}
        self.tags = {"v1": COMMIT, "v0": "e" * 40, "refs/pr/3": "f" * 40}
        self.gated, self.limited, self.outages, self.requests, self.pull_requests = set(), [], [], [], []
        self.serves_ranges, self.loses_next_reply, self.bytes_sent = True, False, 0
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
            with suppress(ConnectionError):  # the client has read enough
                for start in range(0, len(data), 2**16):
                    self.server.bytes_sent += self.wfile.write(data[start : start + 2**16])

    def info(self, name, commit=COMMIT):
        return {"id": name, "sha": commit, "siblings": [{"rfilename": file} for file in self.server.repositories[name]]}

    def do_GET(self):
        hub, url, request = self.server, urlsplit(self.path), f"{self.command} {self.path}"
        body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        hub.requests.append(request)
        if pattern := next((pattern for pattern in hub.limited if re.search(pattern, request)), None):
            hub.limited.remove(pattern)
            return self.answer({"error": "slow down"}, 429, Retry_After=1, RateLimit='"api";r=0;t=1')
        if outage := next((outage for outage in hub.outages if re.search(outage[0], request)), None):
            hub.outages.remove(outage)
            return self.answer({"error": "unavailable"}, outage[1], Retry_After=1)
        if url.path == "/api/models":
            return self.listing(int(parse_qs(url.query).get("cursor", [0])[0]))
        name, rest = re.fullmatch(r"(?:/api/models|/api)?/((?:spaces/)?[^/]+/[^/]+)/?(.*)", url.path).groups()
        if name not in hub.repositories:
            return self.answer({"error": "not found"}, 404, X_Error_Code="RepoNotFound")
        route, _, rest = rest.partition("/")
        if route == "resolve":
            return self.file(name, *unquote(rest).split("/", 1))
        if route == "discussions":
            return self.discussions(name, rest)
        if route == "refs":
            listed = [{"name": n, "ref": f"refs/heads/{n}", "targetCommit": sha} for n, sha in hub.branches.items()]
            return self.answer({"branches": listed, "tags": [], "converts": []})
        revision = unquote(rest) or "main"
        known = hub.branches | hub.tags | {COMMIT: COMMIT} if self.command == "GET" else hub.branches
        if revision not in known:
            return self.answer({"error": "no revision"}, 404, X_Error_Code="RevisionNotFound")
        if route == "preupload":
            files = [
                {"path": file["path"], "uploadMode": "regular", "shouldIgnore": False}
                for file in json.loads(body)["files"]
            ]
            return self.answer({"files": files})
        if route == "commit":
            lines = [json.loads(line) for line in body.splitlines()]
            return self.commit(name, revision, lines, "create_pr=1" in url.query)
        return self.answer(self.info(name, known[revision]))

    def file(self, name, commit, path):
        if name in self.server.gated:
            return self.answer({"error": "gated"}, 403, X_Error_Code="GatedRepo")
        data = self.server.repositories[name][path]
        asked = re.fullmatch(r"bytes=(\d+)-(\d+)", self.headers.get("Range", ""))
        if not (asked and self.server.serves_ranges):
            return self.answer(data, X_Repo_Commit=commit, ETag=hashlib.sha1(data).hexdigest())
        start, end = int(asked[1]), min(int(asked[2]) + 1, len(data))
        if start >= len(data):
            return self.answer(b"", 416, Content_Range=f"bytes */{len(data)}")
        return self.answer(data[start:end], 206, Content_Range=f"bytes {start}-{end - 1}/{len(data)}")

    def discussions(self, name, number):
        if not number:
            found = [request["listed"] for request in self.server.pull_requests if request["repository"] == name]
            return self.answer({"discussions": found, "count": len(found), "start": 0})
        request = self.server.pull_requests[int(number) - 1]
        comment = {"id": "1", "type": "comment", "createdAt": request["listed"]["createdAt"]}
        comment["data"] = {"edited": False, "hidden": False, "latest": {"raw": request["description"]}}
        details = {"events": [comment], "changes": {"base": f"refs/heads/{request['branch']}"}}
        return self.answer(request["listed"] | details | {"filesWithConflicts": []})

    do_HEAD = do_POST = do_GET

    def listing(self, start):
        names = list(self.server.repositories)
        more = (
            {"Link": f'<{self.server.url}/api/models?cursor={start + PAGE}>; rel="next"'}
            if names[start + PAGE :]
            else {}
        )
        self.answer([self.info(name) for name in names[start : start + PAGE]], **more)

    def commit(self, name, branch, lines, is_pull_request):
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
        hub.pull_requests.append({"repository": name, "branch": branch, "files": files, "listed": listed, **header})
        if hub.loses_next_reply:
            hub.loses_next_reply = False
            return self.answer({"error": "bad gateway"}, 502, Retry_After=1)
        address = f"{hub.url}/{name}"
        return self.answer(
            {
                "commitUrl": f"{address}/commit/b",
                "commitOid": "b" * 40,
                "pullRequestUrl": f"{address}/discussions/{number}",
            }
        )
