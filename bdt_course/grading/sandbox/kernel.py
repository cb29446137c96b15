"""ipykernel's own kernel and shell, with their messages sent to a ``Capture`` in place of a socket."""

import ast
import inspect
import logging
import os
import re
import subprocess
import sys
from pathlib import Path
from types import SimpleNamespace
from typing import Any, cast

from ipykernel.compiler import XCachingCompiler
from ipykernel.ipkernel import IPythonKernel
from ipykernel.zmqshell import ZMQInteractiveShell
from IPython.core.inputtransformer2 import TransformerManager
from IPython.core.profiledir import ProfileDir
from jupyter_client.session import Session
from traitlets.config import Config

from bdt_course.grading.sandbox.capture import INSTRUCTORS_CELL, STUDENTS_CELL, Capture

_INSTALL = re.compile(r"\b(pip3?|conda|mamba|micromamba|apt|apt-get)\b.*\b(install|add)\b")
_NOT_INSTALLED = "(Nothing is installed during grading.)"
# Each magic, shell escape, call for help and automatic call has one of these.
_ESCAPE = re.compile(r"[%?]|!(?!=)|(?:^|=)\s*!|^\s*[,;/]")
_AWAITING = re.compile("await|async")


class _Transformer(TransformerManager):
    def do_token_transforms(self, lines: list[str]) -> list[str]:
        """Splitting a cell into tokens, which IPython does twice, takes longer than most cells take to run."""
        plain = self.token_transformers == _USUAL_TRANSFORMERS and not any(map(_ESCAPE.search, lines))
        return lines if plain else list(super().do_token_transforms(lines))


_USUAL_TRANSFORMERS = TransformerManager().token_transformers

# Bound now, before a submission can replace them.
_compile, _eval, _parse = compile, eval, ast.parse
_transform = _Transformer().transform_cell


class _Messages(Session):
    capture: Capture

    def msg(self, msg_type: str, content: Any = None, *args: Any, **kwargs: Any) -> dict[str, Any]:
        return {"msg_type": msg_type, "header": {"msg_type": msg_type}, "content": content}

    def send(self, stream: Any, msg_or_type: Any, content: Any = None, *args: Any, **kwargs: Any) -> None:
        message = self.msg(msg_or_type, content) if isinstance(msg_or_type, str) else msg_or_type
        self.capture.publish(message["msg_type"], message["content"])


class _Compiler(XCachingCompiler):
    """A cell's file name says whose code it is."""

    author = STUDENTS_CELL

    def get_code_name(self, raw_code: str, transformed_code: str, number: int) -> str:
        return f"{self.author}-{number}-{hash(raw_code):x}>"


class _Shell(ZMQInteractiveShell):
    """Differs from ipykernel's only where that needs a screen, a terminal or a network."""

    def should_run_async(self, raw_cell: str, *, transformed_cell: Any = None, **options: Any) -> bool:
        """IPython compiles a cell twice more to find out."""
        may_await = _AWAITING.search(transformed_cell or raw_cell) is not None
        return may_await and super().should_run_async(raw_cell, transformed_cell=transformed_cell, **options)

    def ask_exit(self) -> None:
        """The cells after ``exit()`` are still to be judged."""

    def enable_gui(self, gui: str | None = None) -> None:
        """There is no window system."""

    def enable_matplotlib(self, gui: str | None = None) -> Any:
        return super().enable_matplotlib("inline")

    def system(self, cmd: str) -> None:
        """With pipes, since the sandbox has no pseudo-terminals."""
        self.user_ns["_exit_code"] = 0
        if _INSTALL.search(cmd):
            print(_NOT_INSTALLED)
            return
        command = self.var_expand(cmd, depth=1)
        run = subprocess.run(command, shell=True, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, check=False)
        print(run.stdout.decode(errors="replace"), end="")
        self.user_ns["_exit_code"] = run.returncode

    def show_usage_error(self, exc: BaseException) -> None:
        self.kernel.session.capture.error(exc)

    def _showtraceback(self, etype: type, evalue: Any, stb: list[str]) -> None:
        self.kernel.session.capture.error(evalue if isinstance(evalue, BaseException) else etype(evalue))


class Kernel:
    """Made once in the template. It starts no thread, so it can be forked."""

    def __init__(self, scratch: Path, capture: Capture) -> None:
        self.capture = _Messages.capture = capture
        os.environ["IPYTHONDIR"] = str(scratch)
        # IPython's own tracebacks take longer to colour than a notebook takes to run.
        shell = {"xmode": "Minimal", "colors": "nocolor"}
        # ipykernel does without its debugger if that cannot be imported, and starts sooner.
        sys.modules["debugpy"] = cast(Any, None)
        self._kernel = IPythonKernel.instance(
            config=Config({"HistoryManager": {"enabled": False}, "InteractiveShell": shell}),
            session=_Messages(),
            log=logging.Logger("kernel", logging.CRITICAL),
            shell_class=_Shell,
            profile_dir=ProfileDir(location=str(scratch)),
        )
        del sys.modules["debugpy"]
        # ipykernel asks this which thread takes interrupts. None does.
        self._kernel.shell_channel_thread = SimpleNamespace(parent_thread=None)
        self.shell = cast(Any, self._kernel.shell)
        # Not by the kernel's compiler_class, which ipykernel 6.29 ignores.
        self.shell.compile = _Compiler()
        self.shell.input_transformer_manager = _Transformer()
        self._kernel.set_parent([], {"header": {"msg_id": "cell"}})
        self.shell.extension_manager.load_extension("storemagic")
        for name in ("pip", "conda", "mamba", "micromamba", "uv"):
            self.shell.register_magic_function(lambda line: print(_NOT_INSTALLED), "line", name)

    async def warm_up(self) -> None:
        for source in ("[0.0]", "0 / 0"):
            await self._kernel.do_execute(source, silent=False, store_history=False)
        self.shell.reset(new_session=True)

    async def run(self, source: str, released: bool) -> None:
        self.shell.compile.author = INSTRUCTORS_CELL if released else STUDENTS_CELL
        await self._kernel.do_execute(source, silent=False)

    async def test(self, source: str) -> list[Any]:
        """Run a test as a cell, but past any hook that could blank it or hide its failure.

        Returns a list of the value that it shows, which is empty if it did not reach its end.
        """
        shell, ended = self.shell, []

        async def whole_test(nodes: Any, file: str, *args: Any, result: Any, **kwargs: Any) -> bool:
            # Cells that the test itself runs are ordinary ones.
            del shell.run_ast_nodes, shell.transform_cell
            try:
                value = await self._evaluate(_transform(source), file)
                shell.displayhook(value)
                ended.append(None if shell.displayhook.quiet() else value)
            except BaseException as error:
                result.error_in_exec = error
                self.capture.error(error)
            return not ended

        sys.settrace(None)
        shell.run_ast_nodes, shell.transform_cell = whole_test, _transform
        try:
            await self.run(source, released=True)
        finally:
            vars(shell).pop("run_ast_nodes", None)
            vars(shell).pop("transform_cell", None)
        return ended

    async def _evaluate(self, text: str, file: str) -> Any:
        tree = _parse(text, file)
        last = tree.body.pop() if tree.body and isinstance(tree.body[-1], ast.Expr) else None
        expression = ast.Expression(last.value) if isinstance(last, ast.Expr) else _parse("None", mode="eval")
        flags = self.shell.compile.flags | ast.PyCF_ALLOW_TOP_LEVEL_AWAIT
        for piece, mode in ((tree, "exec"), (expression, "eval")):
            code = _compile(piece, file, mode, flags, dont_inherit=True, optimize=0)
            value = _eval(code, self.shell.user_global_ns, self.shell.user_ns)
            if code.co_flags & inspect.CO_COROUTINE:
                value = await value
        return value
