import type { Manifest } from "./manifest.js";

export interface Answers {
  readonly name: string;
  readonly url: string;
  readonly organisation: string;
}

function escaped(text: string): string {
  return text.replace(/[&<>"']/g, (char) => `&#${char.charCodeAt(0)};`);
}

function page(title: string, body: string): string {
  return `<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width">
<meta name="referrer" content="no-referrer">
<title>${title}</title>
<style>
  :root { color-scheme: light dark; font: 16px/1.5 system-ui, sans-serif }
  body { max-width: 36rem; margin: 3rem auto; padding: 0 1rem }
  label, small { display: block }
  label { margin-bottom: 1rem }
  input, button { font: inherit; padding: .4rem .6rem }
  input { width: 100%; box-sizing: border-box }
  [role=alert] { color: #d1242f }
</style>
<h1>${title}</h1>
${body}`;
}

export function questionsPage(state: string, answers: Answers, problem = ""): string {
  const field = (name: keyof Answers, label: string, hint: string, attributes = ""): string =>
    `<label><b>${label}</b><input name="${name}" value="${escaped(answers[name])}" ${attributes}><small>${hint}</small></label>`;
  return page(
    "Set up Gatehouse",
    `<p role="alert">${escaped(problem)}</p>
<form action="/confirm">
<input type="hidden" name="state" value="${state}">
${field("url", "Public address", "Where GitHub can reach this server, such as https://gatehouse.example.com", 'type="url" required')}
${field("organisation", "Organisation", "The one that will own the App. Leave it empty for your own account.")}
${field("name", "App name", "No other App on GitHub may have it. You can change it on GitHub's page.", 'maxlength="34" required')}
<button>Continue</button>
</form>`,
  );
}

export function confirmPage(action: string, manifest: Manifest & { hook_attributes: { url: string } }): string {
  const permissions = Object.entries(manifest.default_permissions).map(
    ([name, level]) => `<li>${escaped(name)}: ${level}`,
  );
  return page(
    "Register the App",
    `<p>GitHub will send events to <code>${escaped(manifest.hook_attributes.url)}</code>. The App asks for:</p>
<ul>${permissions.join("")}</ul>
<form method="post" action="${escaped(action)}">
<input type="hidden" name="manifest" value="${escaped(JSON.stringify(manifest))}">
<button>Register on GitHub</button>
</form>`,
  );
}

export function donePage(installUrl: string): string {
  return page(
    "The App is registered",
    `<p>Its credentials are saved. Next, <a href="${escaped(installUrl)}">install it on your repositories</a>.</p>`,
  );
}

export function problemPage(problem: string): string {
  return page("Set-up did not finish", `<p role="alert">${escaped(problem)}</p>`);
}
