import { readFileSync } from "node:fs";
import { describe, expect, it } from "vitest";
import { commandsIn } from "../../src/github/commands.js";
import { NO_HISTORY } from "../../src/github/history.js";
import { judge } from "../../src/github/judge.js";
import { markerOf } from "../../src/github/markers.js";
import { DEFAULT_SETTINGS, type Settings } from "../../src/settings/settings.js";
import { reviewFiles, type Files } from "../support/run.js";

/** A pull request, with the markers and waiver lines that release 3190605 wrote on it. See `record.ts`. */
interface Written {
  name: string;
  settings: Partial<Settings>;
  base: Files;
  head: Files;
  markers: string[];
  waivers: string[];
}

const written: Written[] = JSON.parse(readFileSync(new URL("written.json", import.meta.url), "utf8"));

describe("what the released build wrote", () => {
  it.each(written.map((pull) => [pull.name, pull] as const))("still applies to %s", async (_, pull) => {
    const review = await reviewFiles(pull.base, pull.head, pull.settings);

    const markers = pull.markers.map(markerOf);
    expect(markers).not.toContain(undefined);
    const marked = new Set(
      markers.flatMap((marker) =>
        marker && "findings" in marker ? marker.findings.map(({ fingerprint }) => fingerprint) : [],
      ),
    );
    expect(review.findings.map(({ fingerprint }) => fingerprint)).toEqual(expect.arrayContaining([...marked]));

    const waivers = pull.waivers
      .flatMap((line) => commandsIn(`${line} Accepted`))
      .flatMap((command) => (command.name === "waive" ? { ...command, by: "maintainer", at: "", url: "" } : []));
    expect(waivers).toHaveLength(pull.waivers.length);
    const settings = { ...DEFAULT_SETTINGS, ...pull.settings };
    const { standing } = judge(
      { repositoryUrl: "", head: "head", review, settings, warnings: [] },
      waivers,
      NO_HISTORY,
    );
    expect(standing.lapsed).toEqual([]);
    expect(standing.waivedFindings).toHaveLength(waivers.length);
  });
});
