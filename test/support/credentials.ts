import { createHash } from "node:crypto";

/** Random-looking letters and digits, so that no file in this repository holds anything shaped like a credential. */
export function noise(length: number, seed = "") {
  let text = "";
  while (text.length < length)
    text += createHash("sha512")
      .update(seed + text)
      .digest("base64")
      .replace(/\W/g, "");
  return text.slice(0, length);
}

/** Fills in `{{noise 36}}` and `{{digits 18}}`. */
export function withCredentials(text: string) {
  return text.replace(/\{\{(noise|digits) (\d+)\}\}/g, (_, kind, length) =>
    kind === "noise"
      ? noise(Number(length))
      : noise(Number(length)).replace(/\D/g, (letter) => String(1 + (letter.charCodeAt(0) % 9))),
  );
}
