import { Decompress } from "fzstd";
import lz4 from "lz4js";
import { PlaceError, TEXT_PROPERTIES, type Instance } from "./instance.js";

export const BINARY_SIGNATURE = "<roblox!";
const HEADER_BYTES = 32;
const ZSTD_MAGIC = 0xfd2fb528;
const [STRING, ENUM, SHARED_STRING] = [0x01, 0x12, 0x1c];
const MD5_BYTES = 16;

const damaged = (): PlaceError => new PlaceError("is damaged or cut short");

class Reader {
  private position = 0;

  constructor(private readonly bytes: Buffer) {}

  take(length: number): Buffer {
    if (this.position + length > this.bytes.length) throw damaged();
    return this.bytes.subarray(this.position, (this.position += length));
  }

  byte(): number {
    return this.take(1).readUInt8();
  }

  count(): number {
    return this.take(4).readUInt32LE();
  }

  string(): Buffer {
    return this.take(this.count());
  }

  /** Big-endian words, stored as all the first bytes, then all the second, and so on. */
  interleaved(count: number): number[] {
    const bytes = this.take(count * 4);
    return Array.from({ length: count }, (_, index) =>
      [0, 1, 2, 3].reduce((word, plane) => word * 256 + (bytes[plane * count + index] ?? 0), 0),
    );
  }

  /** Each is the zigzag-coded difference from the one before. */
  referents(count: number): number[] {
    let last = 0;
    return this.interleaved(count).map((word) => (last += (word >>> 1) ^ -(word & 1)));
  }
}

function unpack(packed: Buffer, size: number): Buffer {
  const bytes = Buffer.alloc(size);
  let filled = 0;
  try {
    if (packed.length < 4 || packed.readUInt32LE() !== ZSTD_MAGIC)
      filled = lz4.decompressBlock(packed, bytes, 0, packed.length, 0);
    else {
      // `set` throws as soon as the data outgrows the size that the chunk declared.
      new Decompress((block) => {
        bytes.set(block, filled);
        filled += block.length;
      }).push(packed, true);
    }
  } catch {
    throw damaged();
  }
  if (filled !== size) throw damaged();
  return bytes;
}

function* chunksOf(file: Buffer, maxUnpackedBytes: number): Generator<[string, Reader]> {
  const reader = new Reader(file);
  reader.take(HEADER_BYTES);
  for (let total = 0; ;) {
    const name = reader.take(4).toString("latin1");
    if (name === "END\0") return;
    const [packedSize, size] = [reader.count(), reader.count(), reader.count()];
    if ((total += size) > maxUnpackedBytes)
      throw new PlaceError(`unpacks to more than the limit of ${maxUnpackedBytes / 2 ** 20} MiB`);
    yield [name, new Reader(packedSize === 0 ? reader.take(size) : unpack(reader.take(packedSize), size))];
  }
}

function readProperty(chunk: Reader, classes: ReadonlyMap<number, Instance[]>, sharedStrings: readonly Buffer[]): void {
  const instances = classes.get(chunk.count()) ?? [];
  const property = chunk.string().toString();
  const isText = property === TEXT_PROPERTIES.get(instances[0]?.className ?? "");
  if (!isText && property !== "Name" && property !== "RunContext") return;
  const type = chunk.byte();
  const words = type === ENUM || type === SHARED_STRING ? chunk.interleaved(instances.length) : [];
  instances.forEach((instance, index) => {
    const text = type === STRING ? chunk.string() : sharedStrings[words[index] ?? -1];
    if (isText && !text) throw new PlaceError("holds a script in a form that is not known");
    if (isText) instance.text = text;
    else if (property === "Name") instance.name = text?.toString() ?? "";
    else instance.runContext = words[index];
  });
}

export function readBinaryPlace(file: Buffer, maxUnpackedBytes: number): Instance[] {
  const classes = new Map<number, Instance[]>();
  const byReferent = new Map<number, Instance>();
  const sharedStrings: Buffer[] = [];
  for (const [name, chunk] of chunksOf(file, maxUnpackedBytes)) {
    if (name === "SSTR") {
      chunk.count();
      for (let left = chunk.count(); left > 0; left--) {
        chunk.take(MD5_BYTES);
        sharedStrings.push(chunk.string());
      }
    } else if (name === "INST") {
      const [id, className] = [chunk.count(), chunk.string().toString(), chunk.byte()];
      const instances = chunk.referents(chunk.count()).map((referent) => {
        const instance = { className, name: className };
        byReferent.set(referent, instance);
        return instance;
      });
      classes.set(id, instances);
    } else if (name === "PROP") readProperty(chunk, classes, sharedStrings);
    else if (name === "PRNT") {
      chunk.byte();
      const count = chunk.count();
      const [children, parents] = [chunk.referents(count), chunk.referents(count)];
      children.forEach((referent, index) => {
        const child = byReferent.get(referent);
        if (child) child.parent = byReferent.get(parents[index] ?? -1);
      });
    }
  }
  return [...classes.values()].flat();
}
