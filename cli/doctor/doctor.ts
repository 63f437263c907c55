import { trusting } from "../../peer/node/signalling-socket.ts";
import { CertificateCheck } from "./certificate.ts";
import type { Finding, Report } from "./finding.ts";
import { checkIce } from "./ice.ts";
import { checkPage } from "./page.ts";
import { checkSignalling } from "./signalling.ts";

export async function doctor(site: string, flags: { certificate?: string; siteKey?: string }): Promise<void> {
  let faults = 0;
  const report = ({ subject, level, message }: Finding): void => {
    if (level === "fault") faults++;
    // Parts of a message are the site's own words, which must not steer the terminal.
    console.log(`${level.padEnd(6)} ${subject.padEnd(12)} ${message.replace(/\p{Cc}/gu, " ")}`);
  };
  await examine(site, flags.certificate, report, flags.siteKey);
  console.log(
    faults === 0 ? "\nNo faults." : `\n${faults} ${faults === 1 ? "fault" : "faults"}. Run this again when mended.`,
  );
  if (faults > 0) process.exitCode = 1;
}

/** Goes the way that a visitor's browser does, and stops where it would. */
export async function examine(
  site: string,
  certificateFile: string | undefined,
  report: Report,
  siteKey?: string,
): Promise<void> {
  if (!/^https?:\/\//i.test(site) || !URL.canParse(site)) {
    throw new Error(`"${site}" is not a site's address. One looks like https://joinery.example.org/`);
  }
  const given = certificateFile === undefined ? undefined : await trusting(certificateFile);
  const certificates = new CertificateCheck(given, report);
  const signalling = await checkPage(new URL(site), certificates, report);
  if (!signalling || !(await certificates.passes(signalling))) return;
  const ice = await checkSignalling(signalling, certificates.ca, report, siteKey);
  if (ice) for (const finding of await checkIce(ice, signalling.hostname, given ?? certificates.ca)) report(finding);
}
