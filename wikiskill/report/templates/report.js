const search = document.getElementById("search");
const entries = [...document.querySelectorAll("#wiki details")];
const texts = entries.map((entry) => entry.textContent.toLowerCase());

function filter() {
  const words = search.value.toLowerCase().split(/\s+/);
  entries.forEach((entry, index) => {
    entry.hidden = !words.every((word) => texts[index].includes(word));
  });
  const shown = entries.filter((entry) => !entry.hidden).length;
  document.getElementById("matches").textContent = `${shown} of ${entries.length} shown`;
}

function reveal(hash) {
  const target = document.getElementById(hash.slice(1));
  if (!(target instanceof HTMLDetailsElement)) return;
  if (target.hidden) {
    search.value = "";
    filter();
  }
  target.open = true;
  target.scrollIntoView();
  target.querySelector("summary").focus();
}

search.addEventListener("input", filter);
addEventListener("hashchange", () => reveal(location.hash));
document.addEventListener("click", (event) => {
  const hash = event.target.closest("a[href^='#']")?.getAttribute("href");
  if (hash === location.hash) reveal(hash);
});
document.addEventListener("keydown", (event) => {
  if (event.key === "/" && event.target !== search) {
    event.preventDefault();
    search.focus();
  }
});
filter();
reveal(location.hash);
