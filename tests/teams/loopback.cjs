// Loaded before the Agents Playground, to keep it on this machine. By itself it listens on every interface, and
// starts its telemetry library even under --disable-telemetry.
const net = require("node:net");

const { listen } = net.Server.prototype;
net.Server.prototype.listen = function (port, ...rest) {
  return listen.call(this, port, "127.0.0.1", ...rest.filter((argument) => typeof argument === "function"));
};

const { connect } = net.Socket.prototype;
net.Socket.prototype.connect = function (...given) {
  const [first, second] = given.flat();
  const host = (typeof first === "object" ? first.host : typeof second === "string" && second) || "localhost";
  if (["localhost", "127.0.0.1"].includes(host)) return connect.apply(this, given);
  process.nextTick(() => this.destroy(new Error(`Not connecting to ${host}`)));
  return this;
};
