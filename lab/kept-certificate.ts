import { homedir } from "node:os";
import { join } from "node:path";

/** Where `joinery serve --lan` keeps its certificate, and where `connect` looks for it. */
export function keptCertificatePaths(): { certificate: string; key: string } {
  const directory = join(process.env.XDG_CONFIG_HOME || join(homedir(), ".config"), "joinery");
  return { certificate: join(directory, "certificate.pem"), key: join(directory, "key.pem") };
}
