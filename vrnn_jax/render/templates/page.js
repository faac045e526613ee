(() => {
  // A notebook runs this once for each result, so one set of listeners serves the whole document.
  if (document.vrnnListening) return;
  document.vrnnListening = true;

  function light(target) {
    for (const old of document.querySelectorAll(".vrnn .lit")) old.classList.remove("lit");
    const source = target?.closest?.(".vrnn [data-link]") ?? document.activeElement?.closest(".vrnn [data-link]");
    if (!source) return;
    const selector = source.dataset.link.split(" ").map((name) => `[data-link~="${name}"]`).join();
    const partners = [...source.closest("article").querySelectorAll(selector)];
    for (const partner of partners) partner.classList.add("lit");
    for (const pane of new Set(partners.map((partner) => partner.closest(".pane")))) {
      if (pane && !pane.contains(source)) reveal(pane, partners.find((partner) => pane.contains(partner)));
    }
  }

  // Only the pane scrolls, so that what is pointed at stays under the pointer.
  function reveal(pane, partner) {
    const top = partner.offsetTop - pane.scrollTop;
    if (top < 0 || top + partner.offsetHeight > pane.clientHeight) pane.scrollTop += top - pane.clientHeight / 4;
  }
  for (const name of ["mouseover", "focusin"]) document.addEventListener(name, (event) => light(event.target));
  document.addEventListener("focusout", (event) => light(event.relatedTarget));

  function arrange(root) {
    const direction = Number(root.querySelector("[name=sort]").value);
    const wanted = root.querySelector("[name=filter]").value;
    const pairs = [...root.querySelectorAll("article")];
    const rank = ({ dataset }) => (direction && !dataset.similarity ? 9 : direction * dataset.similarity);
    pairs.sort((a, b) => rank(a) - rank(b) || a.dataset.order - b.dataset.order);
    for (const pair of pairs) pair.hidden = wanted !== "" && !pair.dataset.kinds.split(" ").includes(wanted);
    const sorted = document.createDocumentFragment();
    for (const pair of pairs) sorted.append(pair);
    root.querySelector(".pairs").append(sorted);
    root.querySelector("output").textContent = `${pairs.filter((pair) => !pair.hidden).length} of ${pairs.length} pairs`;
  }
  document.addEventListener("change", (event) => {
    if (event.target.closest(".vrnn .controls")) arrange(event.target.closest(".vrnn"));
  });
  for (const controls of document.querySelectorAll(".vrnn .controls")) arrange(controls.closest(".vrnn"));
})();
