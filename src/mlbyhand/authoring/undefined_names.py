"""Find the names that code reads and nothing sets, even on paths that no case takes."""

import ast
import builtins
from collections.abc import Container


def undefined_names(source: str, defined: Container[str]) -> set[str]:
    nodes = list(ast.walk(ast.parse(source)))
    # `total += x` reads `total` first, so it cannot be what defines it.
    updated = {node.target for node in nodes if isinstance(node, ast.AugAssign)}
    read, given = set[str](), set(vars(builtins))
    for node in nodes:
        match node:
            case ast.Name(name, context):
                (read if isinstance(context, ast.Load) or node in updated else given).add(name)
            case ast.arg(name) | ast.FunctionDef(name) | ast.ClassDef(name):
                given.add(name)
            case ast.alias():
                given.add((node.asname or node.name).partition(".")[0])
            case ast.ExceptHandler(name=str(name)) | ast.MatchAs(name=str(name)):
                given.add(name)
    return {name for name in read - given if name not in defined}
