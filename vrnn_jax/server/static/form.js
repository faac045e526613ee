// The form: each job's draft, its files, and errors beside their causes.
import { JOBS } from "/jobs.js";
import { asUpload, element } from "/requests.js";

const $ = (id) => document.getElementById(id);
const box = (name) => document.querySelector(`[data-field=${name}]`);
const TYPED = { a: "", b: "", question: "", columns: "", header: "auto", sheet: "" };
const MOST_BYTES = 23e6; // What fits in a request, once it is encoded.
const files = Object.fromEntries(Object.keys(JOBS).map((job) => [job, { a: [], b: [], table: [] }]));
let job;

export function showForm(chosen) {
  job = chosen;
  for (const side of ["a", "b"]) {
    box(side).querySelector("label").textContent = JOBS[job][side].name;
    box(side).querySelector("[type=file]").multiple = Boolean(JOBS[job][side].several);
    $(side).placeholder = JOBS[job][side].placeholder;
  }
  box("question").hidden = job !== "mark";
  $("table-hint").textContent = JOBS[job].table;
  $("run").textContent = JOBS[job].verb;
  type(JSON.parse(sessionStorage.getItem(`draft:${job}`)) ?? {});
}

export function fill({ table, ...texts }) {
  files[job] = { a: [], b: [], table: table ? [table] : [] };
  type(texts);
  keepDraft();
}

function type(texts) {
  for (const [name, empty] of Object.entries(TYPED)) $(name).value = texts[name] ?? empty;
  showFiles();
  showError();
}

function keepDraft() {
  try {
    sessionStorage.setItem(`draft:${job}`, JSON.stringify(Object.fromEntries(Object.keys(TYPED).map((name) => [name, $(name).value]))));
  } catch {
    $("status").textContent = "This text is too long to survive a reload.";
  }
}

function showFiles() {
  const own = files[job];
  for (const [name, chosen] of Object.entries(own)) {
    const removal = (file) => {
      const button = element("button", { type: "button", ariaLabel: `${file.name}: remove` }, `${file.name} ✕`);
      button.onclick = () => {
        own[name] = chosen.filter((other) => other !== file);
        showFiles();
        box(name).querySelector(".pick").focus();
      };
      return element("li", {}, button);
    };
    box(name).querySelector("ul").replaceChildren(...chosen.map(removal));
  }
  $("a").disabled = own.a.length > 0 && !JOBS[job].a.several;
  $("b").disabled = own.b.length + own.table.length > 0;
  $("table-options").hidden = !own.table.length;
}

function addFiles(name, added) {
  const isTable = (file) => /\.(csv|tsv|xlsx|jsonl?)$/i.test(file.name);
  for (const file of added) {
    const place = isTable(file) ? "table" : name;
    files[job][place] = [...(JOBS[job][place].several ? files[job][place] : []), file];
  }
  showFiles();
  showError();
}

export function showError(error) {
  for (const name of ["a", "b", "question", "table", "form"]) {
    $(`${name}-error`).textContent = "";
    $(name).removeAttribute("aria-invalid");
  }
  if (!error) return;
  const field = error.field ?? "form";
  const message = error.message.replace(/^text ([ab])\b/, (_, side) => JOBS[job][side].name);
  $(`${field}-error`).textContent = message.replace(/^[a-z](?=[a-z']* )/, (first) => first.toUpperCase()).replace(/[^.?]$/, "$&.");
  if (field === "form") return;
  if (field !== "table") $(field).setAttribute("aria-invalid", true);
  $(field).focus();
}

export async function order() {
  const own = files[job], typed = (name) => ($(name).disabled || !$(name).value.trim() ? [] : [$(name).value]);
  for (const [field, chosen] of Object.entries(own)) {
    if (chosen.reduce((sum, file) => sum + file.size, 0) > MOST_BYTES) {
      throw Object.assign(new Error(`Files may have ${MOST_BYTES / 1e6} MB here. The command line takes larger ones`), { field });
    }
  }
  const [a, b, table] = await Promise.all([own.a, own.b, own.table].map((chosen) => Promise.all(chosen.map(asUpload))));
  return {
    job,
    a: [...typed("a"), ...a],
    b: b[0] ?? typed("b")[0],
    question: job === "mark" ? typed("question")[0] : undefined,
    table: table[0],
    columns: typed("columns")[0]?.split(",").map((name) => name.trim()),
    header: $("header").value,
    sheet: typed("sheet")[0],
  };
}

$("form").addEventListener("input", keepDraft);
for (const name of ["a", "b", "table"]) {
  const field = box(name), input = field.querySelector("[type=file]");
  field.querySelector(".pick").onclick = () => input.click();
  input.onchange = () => {
    addFiles(name, [...input.files]);
    input.value = "";
  };
  field.ondragover = (event) => field.classList.toggle("dropping", event.dataTransfer.types.includes("Files"));
  field.ondragleave = () => field.classList.remove("dropping");
  field.ondrop = (event) => {
    field.classList.remove("dropping");
    addFiles(name, [...event.dataTransfer.files]);
  };
}
// Otherwise the browser would leave the app to show a dropped file.
for (const name of ["dragover", "drop"]) {
  addEventListener(name, (event) => event.dataTransfer.types.includes("Files") && event.preventDefault());
}
