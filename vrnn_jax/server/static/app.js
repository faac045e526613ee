// Chooses the job, starts a task, follows it, and shows its result.
import { offerCorrections, showCorrections } from "/corrections.js";
import { fill, order, showError, showForm } from "/form.js";
import { JOBS } from "/jobs.js";
import { ask, element } from "/requests.js";

const $ = (id) => document.getElementById(id);
const FORMATS = { html: "page", xlsx: "Excel", docx: "Word, with tracked changes", csv: "CSV", tsv: "TSV", json: "JSON", text: "text" };
const pause = (milliseconds) => new Promise((resolve) => setTimeout(resolve, milliseconds));
let job;
let turn = 0; // Whatever the reader does next outdates what is being waited for.

const taskOfJob = () => sessionStorage.getItem(`task:${job}`);

function startTurn() {
  $("result").hidden = $("working").hidden = true;
  $("view").replaceChildren();
  $("status").textContent = "";
  const own = ++turn;
  return () => own === turn;
}

function choose(chosen) {
  sessionStorage.setItem("job", (job = chosen));
  document.querySelector(`[name=job][value=${job}]`).checked = true;
  showForm(job);
  showCorrections(job);
  const isCurrent = startTurn();
  if (taskOfJob()) follow(taskOfJob(), isCurrent).catch((error) => isCurrent() && stop(error.status === 404 ? null : error));
}

function stop(error) {
  $("working").hidden = true;
  $("status").textContent = "";
  sessionStorage.removeItem(`task:${job}`);
  showError(error);
}

function cancel() {
  if (taskOfJob()) ask(`/v1/tasks/${taskOfJob()}`, "DELETE").catch(() => {});
  stop();
  return startTurn();
}

async function run() {
  const isCurrent = cancel();
  try {
    $("status").textContent = "Reading…";
    const { id } = await (await ask("/v1/tasks", "POST", await order())).json();
    if (!isCurrent()) return await ask(`/v1/tasks/${id}`, "DELETE");
    sessionStorage.setItem(`task:${job}`, id);
    history.replaceState(null, "", "/");
    if (await follow(id, isCurrent)) {
      ($("view").querySelector("article:only-child") ?? $("result")).focus({ preventScroll: true });
      $("result").scrollIntoView();
    }
  } catch (error) {
    if (isCurrent()) stop(error);
  }
}

async function follow(task, isCurrent) {
  for (let wait = 40; ; wait = Math.min(1.5 * wait, 500)) {
    const state = await (await ask(`/v1/tasks/${task}`)).json();
    if (!isCurrent()) return false;
    if (state.state === "done") return show(task, state, isCurrent);
    if (state.state === "failed") throw Object.assign(new Error(state.error.message), state.error);
    if (state.state === "cancelled") return stop();
    showProgress(state);
    await pause(wait);
  }
}

function showProgress({ state, done, total }) {
  const bar = $("working").querySelector("progress");
  if (total) Object.assign(bar, { max: total, value: done });
  else bar.removeAttribute("value");
  $("working").hidden = false;
  $("status").textContent = state === "waiting" ? "Waiting for other work…" : total ? `${done} of ${total}` : "Working…";
}

async function show(task, { formats, notes }, isCurrent) {
  const view = await (await ask(`/v1/tasks/${task}/view`)).text();
  if (!isCurrent()) return false;
  $("view").innerHTML = view; // The saved report's own markup, in which the server has escaped every text.
  $("notes").textContent = notes.map((note) => `${note[0].toUpperCase()}${note.slice(1)}.`).join(" ");
  const links = Object.keys(FORMATS).filter((kind) => formats.includes(kind));
  $("downloads").replaceChildren("Download:", ...links.map((kind) => element("a", { href: `/v1/tasks/${task}/files/${kind}`, download: "" }, FORMATS[kind])));
  offerCorrections($("view"), job, task);
  $("working").hidden = true;
  $("status").textContent = "";
  $("result").hidden = false;
  document.dispatchEvent(new Event("vrnn:shown"));
  return true;
}

$("jobs").onchange = (event) => choose(event.target.value);
$("form").onsubmit = (event) => {
  event.preventDefault();
  run();
};
$("form").onkeydown = (event) => {
  if (event.key === "Enter" && (event.ctrlKey || event.metaKey)) run();
};
$("example").onclick = () => {
  fill(JOBS[job].example);
  run();
};
$("clear").onclick = () => {
  cancel();
  fill({});
};
$("cancel").onclick = () => {
  cancel();
  $("status").textContent = "Cancelled.";
  $("run").focus();
};
choose(sessionStorage.getItem("job") ?? "check");
