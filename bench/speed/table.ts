import type { Sample } from "./measure.js";

const shown = ({ seconds, processorSeconds, mebibytes }: Sample): string =>
  `${seconds.toFixed(1)} s, ${processorSeconds.toFixed(1)} s CPU${mebibytes > 0 ? `, ${mebibytes.toFixed(0)} MiB` : ""}`;

export function printHead(): void {
  console.log("| Work | Gatehouse | Against | Ratio: clock, CPU |\n| --- | --- | --- | --- |");
}

export function printRow(work: string, own: Sample, rival: string, other: Sample): void {
  const ratios = [own.seconds / other.seconds, own.processorSeconds / other.processorSeconds];
  console.log(
    `| ${work} | ${shown(own)} | ${rival}: ${shown(other)} | ${ratios.map((ratio) => ratio.toFixed(2)).join(", ")} |`,
  );
}
