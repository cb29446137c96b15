// The first message names the chapter and its notebook. Each later one is a request for bdt_page.page.Page.reply.
import opening from "./opening.py";

const folder = new URL(PYTHON_FOLDER, location).href;
const fail = (error) => postMessage({ failure: String(error) });

// If its WebAssembly does not arrive, Pyodide only logs that, and waits for ever.
const instantiate = WebAssembly.instantiateStreaming;
WebAssembly.instantiateStreaming = (...given) => instantiate(...given).catch(fail);

async function fetched(address) {
  const response = await fetch(address);
  if (!response.ok) throw new Error(`${address}: ${response.status}`);
  return response;
}

async function open({ chapter, notebook }) {
  const [pyodide, numpy, text] = await Promise.all([
    import(`${folder}pyodide.mjs`).then((module) => module.loadPyodide({ indexURL: folder })),
    fetched(`${folder}numpy.zip`).then((response) => response.arrayBuffer()),
    fetched(notebook).then((response) => response.text()),
  ]);
  pyodide.unpackArchive(numpy, "zip", { extractDir: pyodide.runPython("import site; site.getsitepackages()[0]") });
  pyodide.setStdin({ error: true });
  const page = pyodide.runPython(`${opening}\nopen_page`)(chapter, text);
  postMessage({});
  return page;
}

let opened;
onmessage = ({ data }) => {
  if (opened) opened.then((page) => postMessage({ reply: page.reply(data) })).catch(fail);
  else (opened = open(data)).catch(fail);
};
