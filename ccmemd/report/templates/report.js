"use strict";
// Without this script the page shows every row, and a click on a command selects it.
const all = (selector, within = document) => [...within.querySelectorAll(selector)];

function warnIfOld() {
  const notice = document.getElementById("old");
  const seconds = (Date.now() - Date.parse(document.getElementById("scanned").dateTime)) / 1000;
  if (seconds < Number(notice.dataset.after)) return;
  notice.querySelector("b span").textContent = `${Math.floor(seconds / 86400).toLocaleString("en")} days`;
  notice.hidden = false;
}

function offerCopying(button) {
  const command = button.previousElementSibling;
  button.hidden = false;
  button.addEventListener("click", async () => {
    try {
      await navigator.clipboard.writeText(command.textContent);
      button.textContent = "Copied";
    } catch {
      getSelection().selectAllChildren(command);
      button.textContent = document.execCommand("copy") ? "Copied" : "Selected";
    }
    setTimeout(() => (button.textContent = "Copy"), 2000);
  });
}

// A chart is a slider over its bars. A bar's title has its dates, its values and a remark.
function offerReadings(figure) {
  const drawing = figure.querySelector(".drawing");
  const columns = all(".column", drawing);
  const fields = [...all(".readout b", figure), figure.querySelector(".readout em")];
  let chosen = columns.length - 1;

  function choose(position) {
    columns[chosen].classList.remove("chosen");
    chosen = Math.max(0, Math.min(columns.length - 1, position));
    columns[chosen].classList.add("chosen");
    const lines = columns[chosen].textContent.split("\n");
    fields.forEach((field, line) => (field.textContent = lines[line].split(": ").pop()));
    drawing.ariaValueNow = chosen + 1;
    drawing.ariaValueText = lines.filter(Boolean).join(", ");
  }

  Object.assign(drawing, { role: "slider", tabIndex: 0, ariaValueMin: 1, ariaValueMax: columns.length });
  for (const type of ["pointerdown", "pointermove"]) {
    drawing.addEventListener(type, ({ clientX }) =>
      choose(columns.findLastIndex((column) => column.getBoundingClientRect().left <= clientX)));
  }
  drawing.addEventListener("keydown", (event) => {
    const step = { ArrowLeft: -1, ArrowRight: 1, Home: -Infinity, End: Infinity }[event.key];
    if (!step || event.altKey || event.metaKey) return;
    event.preventDefault();
    choose(chosen + step);
  });
  choose(chosen);
}

function offerSortingAndFiltering(section) {
  const PAGE = 100;
  const START = { words: "", only: "", order: "", isReversed: false, isWhole: false };
  const form = section.querySelector("form");
  const total = form.tally.textContent;
  const more = document.getElementById("more");
  const heads = all("thead th:not(.axis)", section);
  const tiles = all("[data-only]");
  const collator = new Intl.Collator(undefined, { numeric: true });
  const fold = (text) => text.normalize("NFC").toLowerCase();
  const number = (value) => value.toLocaleString("en");
  const rows = all("tbody tr", section).map((element) => ({
    element,
    shown: fold(all(".path, .place", element).map((part) =>
      part.textContent.replace(/^(moved to|was) /, "")).join(" ")),
    paths: fold(element.dataset.paths),
    tags: element.dataset.tags.split(" "),
    keys: [...element.cells].map((cell) =>
      "order" in cell.dataset ? Number(cell.dataset.order) : cell.firstChild?.textContent ?? ""),
  }));
  let state, arrangement = "false";

  // Only a word that begins like a full path is looked for in the paths that are not on show.
  const has = (row, word) => row.shown.includes(word) || (word[0] === "/" && row.paths.includes(word));

  function sorted() {
    const compare = ({ keys: { [state.order]: a } }, { keys: { [state.order]: b } }) =>
      typeof a === "number" ? a - b : collator.compare(a, b);
    const list = state.order ? [...rows].sort(compare) : [...rows];
    return state.isReversed ? list.reverse() : list;
  }

  function show() {
    const list = sorted();
    const words = fold(state.words).split(/\s+/).map((word) => word.replace(/(.)\/$/, "$1"));
    let matches = 0;
    for (const row of list) {
      const fits = (!state.only || row.tags.includes(state.only)) && words.every((word) => has(row, word));
      row.element.hidden = !fits;
      // Rows beyond the first page stay in the document, so that they are printed.
      row.element.classList.toggle("beyond", fits && ++matches > PAGE && !state.isWhole);
    }
    if (arrangement !== (arrangement = state.order + state.isReversed)) {
      section.querySelector("tbody").append(...list.map((row) => row.element));
    }
    more.hidden = matches <= PAGE || state.isWhole;
    more.textContent = `Show all ${number(matches)}`;
    const tally = matches === rows.length ? total : `${number(matches)} of ${number(rows.length)}`;
    const cut = Object.assign(document.createElement("span"), { className: "on-screen" });
    cut.textContent = more.hidden ? "" : `, showing the first ${PAGE}`;
    form.tally.replaceChildren(tally, cut);
    document.getElementById("no-match").hidden = matches > 0;
    for (const name of ["words", "only", "order"]) {
      if (form[name].value !== state[name]) form[name].value = state[name];
    }
    form.reverse.ariaPressed = state.isReversed;
    heads.forEach((head, column) => {
      if (state.order !== String(column)) head.removeAttribute("aria-sort");
      else head.ariaSort = state.isReversed ? "descending" : "ascending";
    });
    tiles.forEach((tile) => (tile.ariaCurrent = tile.dataset.only === state.only));
  }

  // The state lives in the history, so that Back restores the fields and the rows together.
  function change(changes, method = "replaceState") {
    state = { ...state, ...changes };
    show();
    history[method](state, "");
  }

  function restore() {
    state = { ...START, ...history.state };
    show();
  }

  heads.forEach((head, column) => {
    head.firstChild.disabled = false;
    head.addEventListener("click", () =>
      change({ order: String(column), isReversed: head.ariaSort === "ascending" }));
  });
  tiles.forEach((tile) => tile.addEventListener("click", (event) => {
    event.preventDefault();
    change({ words: "", only: tile.dataset.only, isWhole: false }, "pushState");
    section.querySelector("h2").focus({ preventScroll: true });
    section.scrollIntoView();
  }));
  form.words.addEventListener("input", () => change({ words: form.words.value, isWhole: false }));
  form.only.addEventListener("change", () => change({ only: form.only.value, isWhole: false }));
  form.order.addEventListener("change", () => change({ order: form.order.value, isReversed: false }));
  form.reverse.addEventListener("click", () => change({ isReversed: !state.isReversed }));
  form.addEventListener("submit", (event) => event.preventDefault());
  more.addEventListener("click", () => {
    const next = section.querySelector(".beyond th");
    change({ isWhole: true });
    Object.assign(next, { tabIndex: -1 }).focus();
  });
  addEventListener("popstate", restore);
  addEventListener("pageshow", restore);
  form.hidden = false;
  restore();
}

function unfoldForPrinting() {
  let folded = [];
  addEventListener("beforeprint", () => {
    folded = all("details.rest:not([open])");
    folded.forEach((details) => (details.open = true));
  });
  addEventListener("afterprint", () => folded.forEach((details) => (details.open = false)));
}

warnIfOld();
all(".copy").forEach(offerCopying);
all("figure").forEach(offerReadings);
all("#stores").forEach(offerSortingAndFiltering);
unfoldForPrinting();
