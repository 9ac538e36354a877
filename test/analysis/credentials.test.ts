import { describe, expect, it } from "vitest";
import { findCredentials, redact } from "../../src/analysis/credentials.js";
import { noise, withCredentials } from "../support/credentials.js";

const kindsIn = (text: string) => findCredentials(withCredentials(text)).map(({ kind }) => kind);
const pem = (body: string) => ["-----BEGIN RSA PRIVATE", `KEY-----${body}-----END RSA PRIVATE KEY-----`].join(" ");

describe("findCredentials", () => {
  it.each([
    ["GitHub token", 'token = "ghp_{{noise 36}}"'],
    ["GitLab token", "glpat-{{noise 20}}"],
    ["Discord webhook", "https://discord.com/api/webhooks/{{digits 18}}/{{noise 68}}"],
    ["Discord webhook", "https://hooks.proxy.dev/api/v10/webhooks/{{digits 19}}/{{noise 68}}"],
    ["Roblox cookie", "_|WARNING:-DO-NOT-SHARE-THIS.--Sharing-this-will-allow-someone.|_{{noise 300}}"],
    ["Roblox Open Cloud key", "{{noise 48}}ZXlK{{noise 400}}"],
    ["Slack token", "xoxb-{{digits 12}}-{{digits 12}}-{{noise 24}}"],
    ["key for Anthropic", "sk-ant-api03-{{noise 90}}"],
    ["key for OpenAI", "sk-proj-{{noise 90}}"],
    ["Stripe key", "sk_live_{{noise 24}}"],
    ["private key", pem("\n{{noise 64}}\n{{noise 64}}\n")],
    ["private key", pem("\\n{{noise 64}}\\n{{noise 64}}\\n")],
    ["password in a connection string", "mongodb+srv://app:{{noise 14}}@cluster0.acme.net/db"],
    ["random value under a secret's name", '["x-api-key"] = "{{noise 48}}"'],
    ["random value under a secret's name", "AWS_SECRET_ACCESS_KEY={{noise 40}}"],
    ["random value under a secret's name", 'const apiKey: string = "{{noise 32}}";'],
    ["random value under a secret's name", 'os.getenv("API_TOKEN", "{{noise 32}}")'],
    ["random value under a secret's name", 'Authorization: "Bearer {{noise 40}}"'],
  ])("finds one %s in %s", (kind, text) => {
    expect(kindsIn(text)).toEqual([kind]);
  });

  it.each([
    `ghp_${"x".repeat(36)}`,
    "ghp_abcdefghijklmnopqrstuvwxyz0123456789",
    "AKIAIOSFODNN7EXAMPLE",
    "https://discord.com/api/webhooks/ID/TOKEN",
    pem("\n...\n"),
    "postgres://app:password@db.acme.net/app",
    "postgres://app:${DB_PASSWORD}@db.acme.net/app",
    "postgres://app:{{noise 14}}@localhost/app",
    'apiKey = "your-api-key-goes-here-1"',
    'tokenType = "urn-ietf-oauth2-access-token"',
    "token = config.oauth2.accessToken1",
    "secret = deriveKeyV2FromS3Bucket(name)",
    'tokenHash = "{{noise 40}}"',
    'secretsReaderRole = "{{noise 36}}"',
    `Authorization: "Basic ${btoa("test_user:test_password")}"`,
    'nextPageToken: "{{noise 40}}"',
    'integrity: "sha512-{{noise 80}}"',
  ])("leaves %s", (text) => {
    expect(kindsIn(text)).toEqual([]);
  });

  it("misses few random values", () => {
    const values = Array.from({ length: 500 }, (_, seed) => noise(32, String(seed)));
    expect(values.filter((value) => kindsIn(`secret = "${value}"`).length === 0).length).toBeLessThan(25);
  });

  it.each(["a", "token", "token=", "://a:", "M", "-----BEGIN PRIVATE KEY-----\n", "sk-", "1"])(
    "gets through a megabyte of %j",
    (unit) => {
      expect(findCredentials(unit.repeat(2 ** 20 / unit.length))).toEqual([]);
    },
  );
});

describe("redact", () => {
  it("blanks every value and keeps offsets and lines", () => {
    const text = withCredentials(`token = "ghp_{{noise 36}}"\n${pem("\n{{noise 64}}\n{{noise 20}}\n")}\nkept`);
    const masked = redact(text);
    expect(masked).not.toContain(noise(12));
    expect(masked.split("\n").map((line) => line.length)).toEqual(text.split("\n").map((line) => line.length));
    expect(masked).toMatch(/^token = "\*+"\n[^]*\nkept$/);
  });
});
