// Asks the index that book/search.py wrote, and shows of each result the paragraph that matches best.
const AT_A_TIME = 10;
const field = document.querySelector("form.search input");
const [status, list, more] = ["search-status", "search-results", "more-results"].map((id) => document.getElementById(id));
let latest = 0;

// As the index has them: each symbol is a word, and "\varepsilon" is "epsilon".
function words(query) {
  return query.normalize("NFKC").replace(/\\(var)?|[$^{}()[\]|,=]/g, " ").replace(/[Α-ω]/g, " $& ").replace(/\s+/g, " ").trim();
}

async function find(query) {
  const pagefind = await import("../search/pagefind.js");
  const name = query.toLowerCase();
  const [named, matching] = await Promise.all([pagefind.search(null, { filters: { name } }), pagefind.search(query)]);
  const matches = new Map(matching.results.map((result) => [result.id, result]));
  const first = named.results.map((result) => matches.get(result.id) ?? result);
  return [...new Set([...first, ...matching.results])].map((result) => ({ result, named: first.includes(result) }));
}

async function item({ result, named }) {
  const record = await result.data();
  const entry = await (await fetch(`search/entries/${parseInt(record.raw_url.slice(1))}.json`)).json();
  const indexed = record.content.split(/\s+/);
  const wordAt = (place) => indexed[place].replace(/^\P{L}*(?=\p{L})|[^\p{L}\p{N}]+$/gu, "");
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
