// An HTTP/2 server that answers as the header "script" says, mostly as gRPC does not allow. It
// prints its port, and then the path of each request. Its argument is JSON:
// {answers: {QUESTION: ANSWER}} for the script "reflect", with serialized messages in hex.

const http2 = require("http2");
const zlib = require("zlib");

const { answers } = JSON.parse(process.argv[2]);
const grpcHeaders = { ":status": 200, "content-type": "application/grpc" };
const book = Buffer.from("\n\x04Emma");

function frame(message, flag = 0) {
  const prefix = Buffer.from([flag, 0, 0, 0, 0]);
  prefix.writeUInt32BE(message.length, 1);
  return Buffer.concat([prefix, message]);
}

function begin(stream, headers = {}, trailers = { "grpc-status": 0 }) {
  stream.respond({ ...grpcHeaders, ...headers }, { waitForTrailers: true });
  stream.on("wantTrailers", () => stream.sendTrailers(trailers));
  return stream;
}

const gzip = { "grpc-encoding": "gzip" };
const scripts = {
  silent() {},
  stalled: (stream) => begin(stream).write(frame(book).subarray(0, 7)),
  cut(stream) {
    const bytes = Buffer.concat([frame(book), frame(book).subarray(0, 7)]);
    begin(stream).write(bytes, () => setTimeout(() => stream.session?.destroy(), 50));
  },
  short: (stream) => begin(stream).end(frame(book).subarray(0, 7)),
  noStatus(stream) {
    stream.respond(grpcHeaders);
    stream.end(frame(book));
  },
  badStatus: (stream) => begin(stream, {}, { "grpc-status": "fine" }).end(frame(book)),
  badEscapes(stream) {
    const status = { "grpc-status": 9, "grpc-message": "50% %1b[2J" };
    status["grpc-status-details-bin"] = "/w";
    stream.respond({ ...grpcHeaders, ...status }, { endStream: true });
  },
  // As the protocol asks of a server that ends a call before the requests have ended.
  early(stream) {
    begin(stream, {}, { "grpc-status": 3 }).end(frame(book));
    stream.on("wantTrailers", () => setTimeout(() => stream.close(), 50));
  },
  // The same with the reset right behind, as Go's servers send it.
  refusedAtOnce(stream) {
    stream.respond({ ...grpcHeaders, "grpc-status": 7 }, { endStream: true });
    stream.close();
  },
  doneAtOnce(stream) {
    begin(stream).end(frame(book));
    stream.on("wantTrailers", () => setImmediate(() => stream.close()));
  },
  noReply: (stream) => begin(stream).end(),
  twoReplies: (stream) => begin(stream).end(Buffer.concat([frame(book), frame(book)])),
  noFrame: (stream) => begin(stream).end("<html>garbage</html>"),
  noMessage: (stream) => begin(stream).end(frame(Buffer.from([0x0a, 0x7f]))),
  huge: (stream) => begin(stream).write(Buffer.from([0, 0xff, 0xff, 0xff, 0xff])),
  gzip: (stream) => begin(stream, gzip).end(frame(zlib.gzipSync(book), 1)),
  deflate: (stream) =>
    begin(stream, { "grpc-encoding": "deflate" }).end(frame(zlib.deflateSync(book), 1)),
  badGzip: (stream) => begin(stream, gzip).end(frame(book, 1)),
  bomb: (stream) => begin(stream, gzip).end(frame(zlib.gzipSync(Buffer.alloc(1 << 22)), 1)),
  refused: (stream) => stream.close(http2.constants.NGHTTP2_REFUSED_STREAM),
  page(stream) {
    stream.respond({ ":status": 503, "content-type": "text/html" });
    stream.end("<html></html>");
  },
  redirect(stream, headers) {
    stream.respond({ ":status": 307, location: headers.target }, { endStream: true });
  },
  // Says whether the client ended its requests, or broke the call off.
  listen(stream) {
    begin(stream).write(frame(book));
    stream.on("aborted", () => console.log("aborted"));
    stream.on("end", () => stream.closed || console.log("finished"));
  },
  reflect(stream) {
    let bytes = Buffer.alloc(0);
    begin(stream).on("end", () => stream.end());
    stream.on("data", (more) => {
      bytes = Buffer.concat([bytes, more]);
      for (let end; bytes.length >= 5 && (end = 5 + bytes.readUInt32BE(1)) <= bytes.length; ) {
        const notFound = "3a020805";
        stream.write(frame(Buffer.from(answers[bytes.toString("hex", 5, end)] ?? notFound, "hex")));
        bytes = bytes.subarray(end);
      }
    });
  },
};

const server = http2.createServer().on("stream", (stream, headers) => {
  console.log(headers[":path"]);
  stream.on("error", () => {}).resume();
  scripts[headers.script](stream, headers);
});
server.listen(0, "127.0.0.1", () => console.log(server.address().port));
process.stdin.on("end", () => process.exit()).resume();
