"""A client that keeps its connection."""

import json
import time
from http.client import HTTPConnection
from urllib.parse import urlsplit


class Client:
    def __init__(self, address):
        self._connection = HTTPConnection(urlsplit(address).netloc, timeout=120)

    def __enter__(self):
        return self

    def __exit__(self, *exception):
        self._connection.close()

    def ask(self, path, method="GET", body=None):
        """The answer's bytes. Any status but 200 is an error."""
        is_json = isinstance(body, dict)
        headers = {"Content-Type": "application/json"} if is_json else {}
        self._connection.request(method, path, json.dumps(body) if is_json else body, headers)
        response = self._connection.getresponse()
        answer = response.read()
        assert response.status == 200, (path, response.status, answer)
        return answer

    def wait_until_warm(self):
        while not json.loads(self.ask("/api/health"))["warm"]:
            time.sleep(0.05)
