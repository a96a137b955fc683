"use strict";
// Sorts and filters the table of stores. Without it, the page shows every row.
const PAGE = 100;
const section = document.getElementById("stores");
const form = section.querySelector("form");
const body = section.querySelector("tbody");
const more = document.getElementById("more");
const heads = [...section.querySelectorAll("thead th:not(.axis)")];
const collator = new Intl.Collator(undefined, { numeric: true });
const fold = (text) => text.normalize("NFC").toLowerCase();
const rows = [...body.rows].map((element) => ({
  element,
  text: fold(`${element.cells[0].textContent} ${element.dataset.name}`),
  tags: element.dataset.tags.split(" "),
  keys: [...element.cells].map((cell) =>
    "order" in cell.dataset ? Number(cell.dataset.order) : cell.textContent),
}));
let limit = PAGE;

function show() {
  const words = fold(form.words.value).split(/\s+/);
  const only = form.only.value;
  const matches = rows.filter((row) =>
    (!only || row.tags.includes(only)) && words.every((word) => row.text.includes(word)));
  body.replaceChildren(...matches.slice(0, limit).map((row) => row.element));
  form.tally.value = `${matches.length.toLocaleString()} of ${rows.length.toLocaleString()}`;
  more.hidden = matches.length <= limit;
  more.textContent = `Show all ${matches.length.toLocaleString()}`;
}

function sort(column, sign) {
  heads.forEach((head) => head.removeAttribute("aria-sort"));
  heads[column].setAttribute("aria-sort", sign > 0 ? "ascending" : "descending");
  form.order.value = column;
  rows.sort(({ keys: { [column]: a } }, { keys: { [column]: b } }) =>
    sign * (typeof a === "number" ? a - b : collator.compare(a, b)));
  show();
}

heads.forEach((head, column) => head.addEventListener("click", () =>
  sort(column, head.getAttribute("aria-sort") === "ascending" ? -1 : 1)));
form.order.addEventListener("change", () => sort(Number(form.order.value), 1));
form.addEventListener("submit", (event) => event.preventDefault());
for (const field of [form.words, form.only]) {
  field.addEventListener(field === form.only ? "change" : "input", () => {
    limit = PAGE;
    show();
  });
}
more.addEventListener("click", () => {
  limit = Infinity;
  show();
});
form.hidden = !rows.length;
show();
