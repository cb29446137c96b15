// CodeMirror, in a file of its own that is fetched when an editor is first needed.
import { closeBrackets, closeBracketsKeymap, insertBracket } from "@codemirror/autocomplete";
import { defaultKeymap, history, historyKeymap, indentLess, indentMore, undo } from "@codemirror/commands";
import { pythonLanguage } from "@codemirror/lang-python";
import { bracketMatching, indentOnInput, indentUnit, syntaxHighlighting } from "@codemirror/language";
import { Annotation } from "@codemirror/state";
import { Decoration, EditorView, keymap, lineNumbers } from "@codemirror/view";
import { classHighlighter } from "@lezer/highlight";

const notTyped = Annotation.define();

// On a phone most lines wrap. Each continues to the right of where it began, so that the blocks can still be seen.
const hangingIndent = EditorView.decorations.compute(["doc"], ({ doc }) => {
  const lines = Array.from({ length: doc.lines }, (_, place) => doc.line(place + 1));
  return Decoration.set(lines.map(({ text, from }) => {
    const style = `--hang: ${Math.min(text.search(/\S|$/), 16) + 2}ch`;
    return Decoration.line({ attributes: { style } }).range(from);
  }));
});

// A tap on a stub's "..." selects it, so that what is typed takes its place.
function selectBlank({ clientX: x, clientY: y }, view) {
  // After a tap, the editor's own selection has not always caught up.
  const head = view.posAtCoords({ x, y }, false);
  const line = view.state.doc.lineAt(head);
  const before = line.text.match(/^(\s*|.*[:=] )\.{3},?$/)?.[1];
  if (!getSelection().isCollapsed || before === undefined || head < line.from + before.trimEnd().length) return;
  const anchor = line.from + before.length;
  view.dispatch({ selection: { anchor, head: anchor + 3 } });
}

// It starts with the text and the selection of "area".
export function makeEditor(area, label, edited, submit) {
  // Tab passes through an editor, and indents only once the reader has set to work in it.
  let working = false;
  const keys = [
    { key: "Shift-Enter", run: () => (submit(), true) },
    { key: "Mod-Enter", run: () => (submit(), true) },
    { key: "Escape", run: () => (working = false) },
    { key: "Tab", run: () => working && indentMore(view), shift: () => working && indentLess(view) },
  ];
  const view = new EditorView({
    doc: area.value,
    selection: { anchor: area.selectionStart, head: area.selectionEnd },
    extensions: [
      keymap.of([...keys, ...closeBracketsKeymap, ...defaultKeymap, ...historyKeymap]),
      [pythonLanguage, indentUnit.of("    "), indentOnInput(), syntaxHighlighting(classHighlighter)],
      [history(), closeBrackets(), bracketMatching(), lineNumbers(), EditorView.lineWrapping, hangingIndent],
      EditorView.contentAttributes.of({ "aria-label": label }),
      EditorView.domEventHandlers({ blur: () => { working = false; }, mousedown: () => { working = true; }, click: selectBlank }),
      EditorView.updateListener.of((update) => {
        if (!update.docChanged || update.transactions.some((each) => each.annotation(notTyped))) return;
        working = true;
        edited();
      }),
    ],
  });
  return {
    node: view.dom,
    text: () => view.state.doc.toString(),
    focus: () => view.focus(),
    replace: (insert) => view.dispatch({ changes: { from: 0, to: view.state.doc.length, insert }, annotations: notTyped.of(true) }),
    type: (symbol) => view.dispatch(insertBracket(view.state, symbol) ?? view.state.replaceSelection(symbol)),
    indent: () => indentMore(view),
    dedent: () => indentLess(view),
    undo: () => undo(view),
  };
}
