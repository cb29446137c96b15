// node precompile.mjs ZIP...: replaces the modules in each zip by their bytecode, which only Pyodide's own Python can write.
// Compiling them would take most of the time that Python takes to start in the page.
import { readFileSync, writeFileSync } from "node:fs";
import { loadPyodide } from "pyodide";

const pyodide = await loadPyodide();
const precompile = pyodide.runPython(`
import importlib.util, marshal, warnings, zipfile

def precompile():
    warnings.simplefilter("ignore")
    with zipfile.ZipFile("in.zip") as sources, zipfile.ZipFile("out.zip", "w") as compiled:
        for name in sources.namelist():
            content = sources.read(name)
            if name.endswith(".py"):
                code = marshal.dumps(compile(content, name, "exec", dont_inherit=True))
                name, content = f"{name}c", importlib.util.MAGIC_NUMBER + bytes(12) + code
            compiled.writestr(zipfile.ZipInfo(name), content, zipfile.ZIP_DEFLATED)

precompile`);

for (const path of process.argv.slice(2)) {
  pyodide.FS.writeFile("in.zip", readFileSync(path));
  precompile();
  writeFileSync(path, pyodide.FS.readFile("out.zip"));
}
