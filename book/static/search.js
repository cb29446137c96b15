// Asks the index that book/search.py wrote, and shows of each result the paragraph that matches best.
const AT_A_TIME = 10;
const field = document.querySelector("form.search input");
const [status, list, more] = ["search-status", "search-results", "more-results"].map((id) => document.getElementById(id));
let latest = 0;

// As the index has them: each symbol is a word, "\varepsilon" is "epsilon", and 1.3 is 1p3.
function words(query) {
  const spaced = query.normalize("NFKC").replace(/\\(var)?|[$^{}()[\]|,=∣]/g, " ").replace(/[Α-ω]/g, " $& ");
  return spaced.replace(/(\d)\.(?=\d)/g, "$1p").replace(/\s+/g, " ").trim();
}

// For a word that it lacks, Pagefind takes the longest beginning that it has, which here is often a one-letter symbol.
async function isGuess(query, result) {
  const bare = (text) => text.normalize("NFD").replace(/\p{M}/gu, "").toLowerCase();
  const text = bare((await result.data()).content);
  return (bare(query).match(/[a-z]{4,}/g) ?? []).some((word) => !text.includes(word.slice(0, Math.ceil(word.length / 2))));
}

async function find(query) {
  const pagefind = await import("../search/pagefind.js");
  const name = query.toLowerCase();
  const [named, matching] = await Promise.all([pagefind.search(null, { filters: { name } }), pagefind.search(query)]);
  if (matching.results.length && await isGuess(query, matching.results[0])) matching.results = [];
  const matches = new Map(matching.results.map((result) => [result.id, result]));
  const first = named.results.map((result) => matches.get(result.id) ?? result);
  return [...new Set([...first, ...matching.results])].map((result) => ({ result, named: first.includes(result) }));
}

async function item({ result, named }) {
  const record = await result.data();
  const entry = await (await fetch(`search/entries/${parseInt(record.raw_url.slice(1))}.json`)).json();
  const indexed = record.content.split(/\s+/);
  const wordAt = (place) => indexed[place].replace(/^[^\p{L}\p{N}]+|[^\p{L}\p{N}]+$/gu, "").replace(/(\d)p(?=\d)/g, "$1.");
  const matched = record.anchors.map(({ id, location }, place) => {
    const end = record.anchors[place + 1]?.location ?? Infinity;
    return { id, words: new Set(record.locations.filter((at) => location <= at && at < end).map(wordAt)) };
  });
  const [best] = named ? matched : matched.sort((a, b) => b.words.size - a.words.size);
  const atTheTop = !best?.words.size || best.id === Object.keys(entry.blocks)[0];

  const element = document.createElement("li");
  element.innerHTML = `<a>${entry.title}</a> <small>${entry.within}</small> <div>${entry.blocks[best?.id] ?? ""}</div>`;
  element.firstChild.href = `${entry.page}#${atTheTop ? entry.anchor : best.id}`;
  mark(element.lastChild, best?.words ?? new Set());
  return element;
}

function mark(element, found) {
  for (const child of [...element.childNodes]) {
    if (child.nodeType !== Node.TEXT_NODE) mark(child, found);
    else if (element instanceof MathMLElement) element.classList.toggle("found", found.has(child.data.normalize("NFKC")));
    else child.replaceWith(...child.data.split(/(\d+\.\d+|[\p{L}\p{N}_]+)/u).map((word) => (
      word && found.has(word) ? Object.assign(document.createElement("mark"), { textContent: word }) : word
    )));
  }
}

async function search(count = AT_A_TIME) {
  const turn = ++latest, typed = field.value.trim(), query = words(typed);
  history.replaceState(null, "", typed ? `?${new URLSearchParams({ q: typed })}` : location.pathname);
  try {
    const results = query ? await find(query) : [];
    const items = await Promise.all(results.slice(0, count).map(item));
    if (turn !== latest) return;
    list.replaceChildren(...items);
    more.hidden = results.length <= count;
    status.textContent = typed && `${results.length || "No"} result${results.length === 1 ? "" : "s"} for “${typed}”`;
  } catch {
    if (turn === latest) status.textContent = "The index did not load. Check your connection, and reload the page.";
  }
}

let pause;
field.addEventListener("input", () => {
  clearTimeout(pause);
  pause = setTimeout(search, 150);
});
field.form.addEventListener("submit", (event) => {
  event.preventDefault();
  search();
});
more.addEventListener("click", async () => {
  const shown = list.children.length;
  await search(shown + AT_A_TIME);
  list.children[shown]?.firstChild.focus();
});
field.value = new URLSearchParams(location.search).get("q") ?? "";
search();
