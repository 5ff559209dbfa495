"""`shell-exec` and `code-eval`."""

from typing import Annotated, Any

from msgspec import Meta

from kernovad.tools.built_ins.source import Arguments, BuiltIn
from kernovad.tools.sandbox import Sandbox
from kernovad.tools.source import Call

# As at Python's own prompt, the value of a last expression is printed.
_EVALUATE = """
import ast, sys
tree, scope = ast.parse(sys.stdin.read(), "<code>"), {"__name__": "__main__"}
last = [tree.body.pop()] if tree.body and isinstance(tree.body[-1], ast.Expr) else []
exec(compile(tree, "<code>", "exec"), scope)
if last:
    exec(compile(ast.Interactive(last), "<code>", "single"), scope)
"""


class ShellExec(Arguments):
    """Run a shell command in the workspace."""

    command: str
    timeout_ms: Annotated[int, Meta(ge=0)] = 0


class CodeEval(Arguments):
    """Run Python code in the workspace, and get what it prints."""

    code: str


def command_tools(sandbox: Sandbox, *, requires_approval: bool) -> list[BuiltIn[Any]]:
    async def shell(call: Call, arguments: ShellExec) -> dict[str, Any]:
        await call.begin(repeatable=False)
        command = ["sh", "-c", arguments.command]
        return (await sandbox.run(call.run.owner, command, timeout_ms=arguments.timeout_ms)).report()

    async def code(call: Call, arguments: CodeEval) -> dict[str, Any]:
        await call.begin(repeatable=False)
        return (
            await sandbox.run(call.run.owner, ["python3", "-u", "-c", _EVALUATE], arguments.code)
        ).report()

    return [
        BuiltIn("shell-exec", ShellExec, shell, idempotent=False, requires_approval=requires_approval),
        BuiltIn("code-eval", CodeEval, code, idempotent=False, requires_approval=requires_approval),
    ]
