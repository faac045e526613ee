// A reader's own labels. They add up over runs, in this browser, until they are forgotten.
import { JOBS } from "/jobs.js";
import { ask, element } from "/requests.js";

const panel = document.getElementById("corrections");
const stored = (job) => JSON.parse(localStorage.getItem(`corrections:${job}`)) ?? [];
const sameTexts = (x, y) => x.b === y.b && x.question === y.question && String(x.a) === String(y.a);
let current;

export function showCorrections(job) {
  current = job;
  const count = stored(job).length;
  panel.hidden = !count;
  panel.querySelector("span").textContent = `${count} correction${count === 1 ? "" : "s"} kept in this browser.`;
  panel.querySelector("p").textContent =
    `To tune a model on 20 or more: vrnn-jax train --init=best --job=${job} --train_file=${job}-corrections.csv --out=mine`;
}

export function offerCorrections(view, job, task) {
  for (const article of view.querySelectorAll("article:not([data-kinds=error])")) {
    const place = `${task}/${article.dataset.order}`, given = stored(job).find((x) => x.place === place);
    const buttons = JOBS[job].labels.map((label, n) => {
      const button = element("button", { type: "button", value: label }, element("kbd", { ariaHidden: "true" }, n + 1), label);
      button.setAttribute("aria-pressed", given?.label === label);
      button.setAttribute("aria-keyshortcuts", n + 1);
      button.onclick = () => correct(job, task, article, button).catch((error) => (problem.textContent = error.message));
      return button;
    });
    const problem = element("span", { className: "error" });
    article.append(element("div", { className: "correction" }, "It should be:", ...buttons, problem));
  }
}

// Choosing the same label again takes it back.
async function correct(job, task, article, button) {
  const { order } = article.dataset, wanted = button.getAttribute("aria-pressed") !== "true";
  const texts = await (await ask(`/v1/tasks/${task}/rows/${order}`)).json();
  const rows = stored(job).filter((row) => !sameTexts(row, texts));
  if (wanted) rows.push({ ...texts, label: button.value, place: `${task}/${order}` });
  try {
    localStorage.setItem(`corrections:${job}`, JSON.stringify(rows));
  } catch {
    throw new Error("The browser has no room for this one. Download the others, and forget them.");
  }
  for (const other of button.parentNode.querySelectorAll("button")) other.setAttribute("aria-pressed", wanted && other === button);
  showCorrections(job);
}

document.addEventListener("keydown", (event) => {
  if (!/^[1-4]$/.test(event.key) || event.ctrlKey || event.metaKey || event.altKey) return;
  event.target.closest?.("article")?.querySelectorAll(".correction button")[event.key - 1]?.click();
});

document.getElementById("save-corrections").onclick = async () => {
  try {
    const file = await (await ask("/v1/corrections", "POST", { job: current, rows: stored(current) })).blob();
    element("a", { href: URL.createObjectURL(file), download: `${current}-corrections.csv` }).click();
  } catch (error) {
    panel.querySelector("span").textContent = error.message;
  }
};

document.getElementById("forget-corrections").onclick = () => {
  if (!confirm("Forget these corrections? Download them first if you want to keep them.")) return;
  localStorage.removeItem(`corrections:${current}`);
  for (const button of document.querySelectorAll(".correction button")) button.setAttribute("aria-pressed", false);
  showCorrections(current);
};
