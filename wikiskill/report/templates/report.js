const byId = (id) => document.getElementById(id);
const search = byId("search");
const entries = [...document.querySelectorAll("#wiki .entries > details")];
const texts = entries.map((entry) => entry.textContent.replace(/\s+/g, " "));
const lowered = texts.map((text) => text.toLowerCase());
const MOST_EXCERPTS = 30;
const MOST_MARKS = 300;
let pattern = null;

function mark(element) {
  const walker = document.createTreeWalker(element, NodeFilter.SHOW_TEXT);
  const nodes = [];
  while (walker.nextNode()) nodes.push(walker.currentNode);
  for (const node of nodes.filter((node) => node.parentNode.tagName !== "MARK")) {
    // From the end, so that the places of earlier hits still hold.
    for (const hit of [...node.data.matchAll(pattern)].slice(0, MOST_MARKS).reverse()) {
      const range = new Range();
      range.setStart(node, hit.index);
      range.setEnd(node, hit.index + hit[0].length);
      range.surroundContents(document.createElement("mark"));
    }
  }
}

function unmark() {
  document.querySelectorAll("#wiki .excerpt").forEach((excerpt) => excerpt.remove());
  const marks = [...document.querySelectorAll("#wiki mark")];
  const parents = new Set(marks.map((old) => old.parentNode));
  marks.forEach((old) => old.replaceWith(old.textContent));
  parents.forEach((parent) => parent.normalize());
}

function addExcerpt(entry, text) {
  const start = Math.max(text.search(pattern) - 40, 0);
  const excerpt = document.createElement("p");
  excerpt.className = "excerpt soft";
  excerpt.textContent = text.slice(start, start + 140);
  entry.after(excerpt);
  mark(excerpt);
}

function filterEntries() {
  unmark();
  const words = search.value.toLowerCase().split(/\s+/).filter(Boolean);
  const escaped = words.map((word) => word.replace(/[\\^$.*+?()[\]{}|]/g, "\\$&"));
  pattern = words.length ? new RegExp(escaped.join("|"), "gi") : null;
  let shown = 0;
  entries.forEach((entry, index) => {
    entry.hidden = !words.every((word) => lowered[index].includes(word));
    if (entry.hidden) return;
    shown += 1;
    if (pattern && entry.open) mark(entry);
    if (pattern && shown <= MOST_EXCERPTS) addExcerpt(entry, texts[index]);
  });
  byId("matches").textContent = `${shown} of ${entries.length} shown`;
}

const tasks = [...document.querySelectorAll("#tasks .task")];
const filters = [...document.querySelectorAll("#tasks select")];

function filterTasks() {
  for (const task of tasks) {
    task.hidden = filters.some(({ name, value }) => value && task.dataset[name] !== value);
  }
  const shown = tasks.filter((task) => !task.hidden).length;
  if (tasks.length) byId("task-count").textContent = `${shown} of ${tasks.length} shown`;
}

function reveal(hash) {
  const target = byId(hash.slice(1));
  if (!target) return;
  if (target.hidden) {
    search.value = "";
    filterEntries();
  }
  if (target instanceof HTMLDetailsElement) target.open = true;
  target.scrollIntoView();
  (target instanceof HTMLDetailsElement ? target.querySelector("summary") : target).focus();
}

// The link that was followed from each place, so that Back returns the focus to it.
const origins = new Map();
let isFollowing = false;

document.addEventListener("click", (event) => {
  const link = event.target.closest("a[href^='#']");
  if (!link) return;
  if (link.getAttribute("href") === location.hash) {
    event.preventDefault();
    reveal(location.hash);
  } else {
    origins.set(location.hash, link);
    isFollowing = true;
  }
});
addEventListener("hashchange", () => {
  if (!isFollowing && origins.has(location.hash)) origins.get(location.hash).focus();
  else reveal(location.hash);
  isFollowing = false;
});
document.addEventListener("keydown", (event) => {
  if (event.key === "/" && !event.target.matches("input, select")) {
    event.preventDefault();
    search.focus();
  }
});
for (const entry of entries) {
  entry.addEventListener("toggle", () => entry.open && pattern && mark(entry));
}
search.addEventListener("input", filterEntries);
filters.forEach((filter) => filter.addEventListener("change", filterTasks));
filterEntries();
filterTasks();
reveal(location.hash);
