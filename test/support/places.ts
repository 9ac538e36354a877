import lz4 from "lz4js";

export interface Item {
  className: string;
  name: string;
  source?: string;
  /** Index of its parent among the items. */
  parent?: number;
}

export function xmlPlace(items: Item[]) {
  const render = (parent?: number): string =>
    items
      .map((item, index) => {
        if (item.parent !== parent) return "";
        const source =
          item.source === undefined
            ? ""
            : `<ProtectedString name="${item.className === "StringValue" ? "Value" : "Source"}"><![CDATA[${item.source}]]></ProtectedString>`;
        return `<Item class="${item.className}"><Properties><string name="Name">${item.name}</string>${source}</Properties>${render(index)}</Item>\n`;
      })
      .join("");
  return `<roblox version="4">\n${render()}</roblox>`;
}

const word = (value: number) => Buffer.from(new Uint32Array([value]).buffer);
const text = (value: string) => Buffer.concat([word(Buffer.byteLength(value)), Buffer.from(value)]);

function referents(values: number[]) {
  const coded = values
    .map((value, index) => value - (values[index - 1] ?? 0))
    .map((delta) => (delta << 1) ^ (delta >> 31));
  return Buffer.from([24, 16, 8, 0].flatMap((shift) => coded.map((value) => value >>> shift)));
}

const PACKERS = {
  none: () => Buffer.alloc(0),
  lz4(data: Buffer) {
    const packed = Buffer.alloc(lz4.compressBound(data.length));
    return packed.subarray(0, lz4.compressBlock(data, packed, 0, data.length, new Uint32Array(1 << 16)));
  },
  /** A Zstandard frame of one stored block. */
  zstd: (data: Buffer) =>
    Buffer.concat([
      word(0xfd2fb528),
      Buffer.from([0xa0]),
      word(data.length),
      word((data.length << 3) | 1).subarray(0, 3),
      data,
    ]),
};

export function binaryPlace(items: Item[], packing: keyof typeof PACKERS = "lz4") {
  const chunk = (name: string, ...parts: Buffer[]) => {
    const data = Buffer.concat(parts);
    const packed = PACKERS[packing](data);
    return Buffer.concat([
      Buffer.from(name),
      word(packed.length),
      word(data.length),
      word(0),
      packed.length > 0 ? packed : data,
    ]);
  };
  const chunks = items.flatMap(({ className, name, source }, id) => [
    chunk("INST", word(id), text(className), Buffer.from([0]), word(1), referents([id])),
    chunk("PROP", word(id), text("Name"), Buffer.from([1]), text(name)),
    ...(source === undefined ? [] : [chunk("PROP", word(id), text("Source"), Buffer.from([1]), text(source))]),
  ]);
  const parents = chunk(
    "PRNT",
    Buffer.from([0]),
    word(items.length),
    referents(items.map((_, id) => id)),
    referents(items.map(({ parent }) => parent ?? -1)),
  );
  return Buffer.concat([
    Buffer.from("<roblox!".padEnd(32, "\0")),
    ...chunks,
    parents,
    chunk("END\0", Buffer.from("</roblox>")),
  ]);
}
