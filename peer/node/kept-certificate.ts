import { homedir } from "node:os";
import { join } from "node:path";

/** Where `joinery serve --lan` keeps the certificate that others trust, and the server's own with its key. */
export function keptCertificatePaths(): Record<"certificate" | "server" | "key", string> {
  const directory = join(process.env.XDG_CONFIG_HOME || join(homedir(), ".config"), "joinery");
  return {
    certificate: join(directory, "certificate.pem"),
    server: join(directory, "server.pem"),
    key: join(directory, "key.pem"),
  };
}
