"""A cell's outputs, made inert: formgrader shows them without cleaning them."""

from typing import Any

from bdt_course.grading.limits import CUT
from bdt_course.grading.markup import LEFT_OUT, as_text, image_data, inert_html, markdown_html

Output = dict[str, Any]

# What the sandbox adds to an output, for the judge alone.
_PRIVATE_FIELDS = ("area", "by_student", "display_id")
_SHOWN_AS_TEXT = {"text/plain", "application/json", "application/vnd.jupyter.widget-view+json"}


def clean_outputs(outputs: Any) -> list[Output]:
    """Well-formed outputs in which nothing can run, whatever was sent."""
    cleaned: list[Output] = []
    for output in outputs[:2100] if isinstance(outputs, list) else []:
        match output:
            case {"output_type": "stream", "name": "stdout" | "stderr" as name, "text": list(texts)}:
                kept = {"output_type": "stream", "name": name, "text": "".join(map(as_text, texts))}
            case {"output_type": "error", "ename": str(name), "evalue": str(message), "traceback": list(lines)}:
                kept = error_output(name, message, [as_text(line)[:500] for line in lines[:10]])
            case {"output_type": "display_data" | "execute_result" | "update_display_data" as kind, "data": dict(data)}:
                kept = {"output_type": kind, "data": inert_data(data), "metadata": {}}
                if kind == "execute_result":
                    kept["execution_count"] = None
            case _:
                continue
        cleaned.append(kept | {name: str(output[name])[:200] for name in _PRIVATE_FIELDS if output.get(name)})
    return cleaned


def inert_data(bundle: dict[str, Any]) -> dict[str, str]:
    """An output's text, with the richest of its other forms as a plain picture or as HTML that runs nothing."""
    data = {
        kind: "".join(map(as_text, each)) if isinstance(each, list) else as_text(each) for kind, each in bundle.items()
    }
    plain, pictures = {"text/plain": data.get("text/plain", "")}, image_data(data)
    html = inert_html(data["text/html"]) if data.get("text/html") else ""
    if not html or (LEFT_OUT in html and pictures):
        if ordinary := {kind: pictures[kind] for kind in ("image/png", "image/jpeg") if kind in pictures}:
            return plain | ordinary
        if pictures:
            html = '<img alt="A picture" src="data:{};base64,{}">'.format(*next(iter(pictures.items())))
        elif typeset := data.get("text/markdown") or data.get("text/latex"):
            html = inert_html(markdown_html(typeset))
        elif others := sorted(as_text(kind)[:80] for kind in data.keys() - _SHOWN_AS_TEXT - {"text/html"}):
            html = markdown_html(f"{LEFT_OUT} an output of type `{others[0].replace('`', '')}`]")
    return plain | ({"text/html": str(html)} if html else {})


def as_saved(cells: list[list[Output]]) -> list[list[Output]]:
    """The outputs of a notebook's cells as Jupyter would save them, once later cells have updated their displays."""
    latest = {
        output["display_id"]: output["data"]
        for outputs in cells
        for output in outputs
        if "display_id" in output and "data" in output
    }

    def saved(output: Output) -> Output:
        updated = {"data": latest[output["display_id"]]} if "display_id" in output and "data" in output else {}
        return {name: value for name, value in (output | updated).items() if name not in _PRIVATE_FIELDS}

    return [
        [saved(output) for output in outputs if output["output_type"] != "update_display_data"] for outputs in cells
    ]


def cut_outputs(outputs: list[Output]) -> list[Output]:
    """For a cell that comes after a notebook has used up its room."""
    errors = [output for output in outputs if output["output_type"] == "error"]
    return errors[:1] + [{"output_type": "stream", "name": "stdout", "text": CUT}] * (len(outputs) > len(errors))


def is_incomplete(output: Output) -> bool:
    data = output.get("data", {})
    return CUT in output.get("text", "") or CUT in data.get("text/plain", "") or LEFT_OUT in data.get("text/html", "")


def error_output(name: str, message: str, lines: list[str] | None = None) -> Output:
    name, message = as_text(name)[:100], as_text(message)[:2000]
    return {"output_type": "error", "ename": name, "evalue": message, "traceback": [*(lines or []), message]}


def first_error(outputs: list[Output]) -> Output | None:
    return next((output for output in outputs if output["output_type"] == "error"), None)
