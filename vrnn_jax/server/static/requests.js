// Speaking to the server. A failure is an Error in words, with the field that caused it if known.
export async function ask(address, method = "GET", body) {
  let response;
  try {
    const sent = body && { headers: { "Content-Type": "application/json" }, body: JSON.stringify(body) };
    response = await fetch(address, { method, ...sent });
  } catch {
    throw new Error("The server does not answer. Is vrnn-jax serve still running?");
  }
  if (response.ok) return response;
  const { error } = await response.json().catch(() => ({ error: { message: response.statusText } }));
  throw Object.assign(new Error(error.message), error, { status: response.status });
}

export function asUpload(file) {
  return new Promise((resolve, reject) => {
    const reader = new FileReader();
    reader.onload = () => resolve({ name: file.name, size: file.size, data: reader.result.split("base64,")[1] ?? "" });
    reader.onerror = () => reject(new Error(`${file.name} can't be read. If it has changed, choose it again.`));
    reader.readAsDataURL(file);
  });
}

export async function save(response) {
  const [, name] = response.headers.get("Content-Disposition").match(/filename="(.+)"/);
  element("a", { href: URL.createObjectURL(await response.blob()), download: name }).click();
}

export const $ = (id) => document.getElementById(id);

export const element = (tag, properties, ...children) => {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children);
  return made;
};
