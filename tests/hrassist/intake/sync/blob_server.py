"""As much of Azure's Blob protocol as listing and reading take, on loopback, with Shared Key signatures checked."""

import base64
import hmac
from email.utils import formatdate
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qsl, unquote, urlsplit
from xml.sax.saxutils import escape

ACCOUNT = "exports"
CONTAINER = "landing"
KEY = base64.b64encode(b"a key for the loopback server").decode()
SIGNED_HEADERS = (
    *("Content-Encoding", "Content-Language", "Content-Length", "Content-MD5", "Content-Type", "Date"),
    *("If-Modified-Since", "If-Match", "If-None-Match", "If-Unmodified-Since", "Range"),
)


class BlobServer(ThreadingHTTPServer):
    def __init__(self):
        super().__init__(("127.0.0.1", 0), Handler)
        self.blobs = {}  # content and time of change, by name
        self.downloads = []

    def connection_string(self, key=KEY):
        endpoint = f"http://127.0.0.1:{self.server_port}/{ACCOUNT}"
        return f"DefaultEndpointsProtocol=http;AccountName={ACCOUNT};AccountKey={key};BlobEndpoint={endpoint};"


class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        url = urlsplit(self.path)
        query = dict(parse_qsl(url.query, keep_blank_values=True))
        container, _, name = unquote(url.path).removeprefix(f"/{ACCOUNT}/").partition("/")
        if self.headers["Authorization"] != self.signature(url.path, query):
            self.reply(403, {"x-ms-error-code": "AuthenticationFailed"})
        elif container != CONTAINER:
            self.reply(404, {"x-ms-error-code": "ContainerNotFound"})
        elif query.get("comp") == "list":
            self.reply(200, {"Content-Type": "application/xml"}, self.listing(query.get("prefix", "")))
        elif name in self.server.blobs:
            self.blob(name)
        else:
            self.reply(404, {"x-ms-error-code": "BlobNotFound"})

    do_HEAD = do_GET

    def signature(self, path, query):
        lines = [self.command, *(self.headers.get(name, "") for name in SIGNED_HEADERS)]
        lines += [f"{n}:{self.headers[n]}" for n in sorted(map(str.lower, self.headers)) if n.startswith("x-ms-")]
        lines += [f"/{ACCOUNT}{path}", *(f"{name}:{value}" for name, value in sorted(query.items()))]
        digest = hmac.digest(base64.b64decode(KEY), "\n".join(lines).encode(), "sha256")
        return f"SharedKey {ACCOUNT}:{base64.b64encode(digest).decode()}"

    def listing(self, prefix):
        items = {}
        for name, (data, changed) in sorted(self.server.blobs.items()):
            if name.startswith(prefix) and "/" in (rest := name.removeprefix(prefix)):
                folder = f"{prefix}{rest.partition('/')[0]}/"
                items[folder] = f"<BlobPrefix><Name>{escape(folder)}</Name></BlobPrefix>"
            elif name.startswith(prefix):
                items[name] = (
                    f"<Blob><Name>{escape(name)}</Name><Properties><Etag>0x{changed}</Etag>"
                    f"<Last-Modified>{formatdate(changed, usegmt=True)}</Last-Modified>"
                    f"<Content-Length>{len(data)}</Content-Length><BlobType>BlockBlob</BlobType></Properties></Blob>"
                )
        return (
            f'<?xml version="1.0" encoding="utf-8"?><EnumerationResults ContainerName="{CONTAINER}">'
            f"<Prefix>{escape(prefix)}</Prefix><Delimiter>/</Delimiter>"
            f"<Blobs>{''.join(items.values())}</Blobs><NextMarker/></EnumerationResults>"
        ).encode()

    def blob(self, name):
        data, changed = self.server.blobs[name]
        headers = {"Last-Modified": formatdate(changed, usegmt=True), "ETag": f'"0x{changed}"'}
        headers["x-ms-blob-type"] = "BlockBlob"
        if self.command == "HEAD":
            return self.reply(200, headers, data)
        self.server.downloads.append(name)
        first, last = map(int, self.headers["x-ms-range"].removeprefix("bytes=").split("-"))
        part = data[first : last + 1]
        self.reply(206, headers | {"Content-Range": f"bytes {first}-{first + len(part) - 1}/{len(data)}"}, part)

    def reply(self, status, headers, body=b""):
        self.send_response(status)
        for name, value in (headers | {"Content-Length": len(body)}).items():
            self.send_header(name, str(value))
        self.end_headers()
        if self.command == "GET":
            self.wfile.write(body)

    def log_message(self, *arguments):
        pass
