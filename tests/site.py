"""A publisher on loopback."""

import threading
from email.utils import format_datetime
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from xml.sax.saxutils import escape


def rss(*items, title="Harbour Gazette", language="en"):
    """A feed of items given as dicts of RSS elements; `pubDate` may be a datetime."""

    def element(name, value):
        return f"<{name}>{escape(value if isinstance(value, str) else format_datetime(value))}</{name}>"

    body = "".join(f"<item>{''.join(element(*pair) for pair in item.items())}</item>" for item in items)
    head = element("title", title) + element("language", language)
    return f'<?xml version="1.0"?><rss version="2.0"><channel>{head}{body}</channel></rss>'.encode()


class Site:
    def __init__(self, host="127.0.0.1"):
        self.pages = {}
        self.requests = []  # (path, headers)
        site = self

        class Handler(BaseHTTPRequestHandler):
            def do_GET(self):
                site.requests.append((self.path, self.headers))
                page = site.pages.get(self.path, (404, {}, b""))
                if callable(page):
                    return page(self)
                status, headers, body = page
                self.send_response(status)
                for name, value in ({"Content-Length": len(body)} | headers).items():
                    self.send_header(name, str(value))
                self.end_headers()
                return self.wfile.write(body)

            do_HEAD = do_CONNECT = do_GET

            def log_message(self, *args):
                pass

        self._server = ThreadingHTTPServer((host, 0), Handler)
        self.base = f"http://{host}:{self._server.server_port}"

    def publish(self, path, body=b"", content_type="application/xml", status=200, headers=None):
        """Serve `body` at `path`; a callable body is given the request handler instead."""
        page = (status, {"Content-Type": content_type} | (headers or {}), body)
        self.pages[path] = body if callable(body) else page
        return self.base + path

    def __enter__(self):
        threading.Thread(target=self._server.serve_forever, args=(0.01,), daemon=True).start()
        return self

    def __exit__(self, *error):
        self._server.shutdown()
        self._server.server_close()
