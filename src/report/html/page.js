// Filters the findings. Without this script the page shows them all and hides the form.
"use strict";

const filters = document.forms.namedItem("filters");
const findings = Array.from(document.querySelectorAll(".finding"), (element) => ({
  element,
  text: element.textContent.toLowerCase(),
}));

function filter() {
  const { severity, status, words, shown } = filters.elements;
  const wanted = words.value.toLowerCase().split(/\s+/);
  for (const { element, text } of findings) {
    element.hidden = !(
      ["", element.dataset.severity].includes(severity.value) &&
      ["", element.dataset.status].includes(status.value) &&
      wanted.every((word) => text.includes(word))
    );
  }
  shown.value = `${findings.filter(({ element }) => !element.hidden).length} of ${findings.length}`;
}

if (filters) {
  filters.hidden = false;
  filters.addEventListener("input", filter);
  filters.addEventListener("submit", (event) => event.preventDefault());
  filter();
}
