import { once } from "node:events";
import { writeFileSync } from "node:fs";
import { connect } from "node:net";
import { join } from "node:path";
import selfsigned from "selfsigned";
import type { TestContext } from "vitest";
import { start, temporaryFolder } from "./programs.ts";
import { freePort, needProgram } from "./services.ts";
import { type Scope, until } from "./waiting.ts";

/** The files of a self-signed certificate for this IP address. */
export async function certificateFiles(scope: Scope, ip: string, dates = {}) {
  const folder = temporaryFolder(scope);
  const made = await selfsigned.generate([{ name: "commonName", value: "test" }], {
    keyType: "ec",
    algorithm: "sha256",
    extensions: [{ name: "subjectAltName", altNames: [{ type: 7, ip }] }],
    ...dates,
  });
  const paths = { cert: join(folder, "cert.pem"), key: join(folder, "key.pem") };
  writeFileSync(paths.cert, made.cert);
  writeFileSync(paths.key, made.private);
  return paths;
}

/** A coturn on loopback, which takes UDP, TCP and TLS on one port. */
export async function startCoturn(
  scope: TestContext,
  secret: string,
  { port = 0, flags = ["--allow-loopback-peers"] } = {},
) {
  needProgram(scope, "turnserver", "coturn");
  port ||= await freePort();
  const folder = temporaryFolder(scope);
  const { cert, key } = await certificateFiles(scope, "127.0.0.1");
  const coturn = start(
    "turnserver",
    [
      ...["-n", "--no-cli", "--no-dtls", "--log-file=stdout", "--realm=joinery", "--relay-threads=1"],
      ...[
        "--listening-ip=127.0.0.1",
        "--relay-ip=127.0.0.1",
        `--listening-port=${port}`,
        `--tls-listening-port=${port}`,
      ],
      ...[`--cert=${cert}`, `--pkey=${key}`, `--pidfile=${join(folder, "pid")}`, `--db=${join(folder, "db")}`],
      ...["--use-auth-secret", `--static-auth-secret=${secret}`, ...flags],
    ],
    { scope },
  );
  await until(async () => {
    const socket = connect(port, "127.0.0.1");
    await once(socket, "connect");
    socket.destroy();
  });
  return {
    port,
    cert,
    udp: `turn:127.0.0.1:${port}`,
    tcp: `turn:127.0.0.1:${port}?transport=tcp`,
    tls: `turns:127.0.0.1:${port}`,
    async stop() {
      coturn.child.kill("SIGKILL");
      await coturn.ended;
    },
  };
}
